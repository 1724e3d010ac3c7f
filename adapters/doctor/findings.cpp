#include "adapters/doctor/findings.hpp"

#include "adapters/system/first_of.hpp"
#include "messages/base/collections.hpp"

namespace troupe::doctor {
namespace {

constexpr std::size_t most_findings = 20;

} // namespace

void findings::add(verdict result, std::string detail, std::string remedy) {
  if (!contains(found_, detail, &check::detail))
    found_.push_back({name_, result, std::move(detail), std::move(remedy)});
}

void findings::skip(const std::string& what, const failure& why, const std::string& remedy) {
  const bool is_refused = why.kind == fault::not_found || why.kind == fault::denied;
  add(verdict::skip, fmt::format("cannot read {}: {}", what, why.message),
      is_refused
          ? first_of(
                {remedy,
                 "Mend what the other checks report, or run doctor as someone who may read that."})
          : "Check the way to that API, and run doctor again.");
}

report findings::or_pass(std::string otherwise) const {
  if (found_.empty())
    return {{name_, verdict::pass, std::move(otherwise)}};
  auto sorted = found_;
  std::ranges::stable_sort(sorted, std::greater{}, &check::result);
  if (sorted.size() > most_findings + 1) {
    sorted[most_findings].detail = fmt::format("and {} more", sorted.size() - most_findings);
    sorted[most_findings].remedy = "Mend those above, and run doctor again.";
    sorted.resize(most_findings + 1);
  }
  return sorted;
}

std::string counted(std::size_t count, std::string_view noun) {
  const auto* const plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

} // namespace troupe::doctor
