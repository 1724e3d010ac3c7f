#include "adapters/doctor/report.hpp"

#include "adapters/json/writer.hpp"
#include "adapters/system/system.hpp"
#include "adapters/system/text.hpp"
#include "messages/base/collections.hpp"

#include <array>

namespace troupe::doctor {
namespace {

std::string_view word_for(verdict result) {
  constexpr std::array words{"pass", "skip", "warn", "fail"};
  return words.at(static_cast<std::size_t>(result));
}

std::string lines_of(const check& each, std::size_t name_width, bool shows_remedy) {
  auto text = fmt::format("{}  {:{}}  {}\n", word_for(each.result), each.name, name_width,
                          printable(each.detail));
  std::string_view lead = "-> ";
  for (const auto& line : split(shows_remedy ? each.remedy : "", "\n"))
    text += fmt::format("      {}{}\n", std::exchange(lead, "     "), printable(line));
  return text;
}

} // namespace

bool has_failed(const report& checks) {
  return contains(checks, verdict::fail, &check::result);
}

std::string to_text(const report& checks) {
  std::size_t name_width = 0;
  for (const auto& each : checks)
    name_width = std::max(name_width, each.name.size());
  std::string text;
  // Checks in a row that share a remedy show it once, after the last.
  for (auto each = checks.begin(); each != checks.end(); ++each)
    text += lines_of(*each, name_width, each + 1 == checks.end() || each[1].remedy != each->remedy);
  const auto count = [&](verdict result) {
    return std::ranges::count(checks, result, &check::result);
  };
  return text
         + fmt::format("\n{} passed, {} failed, {} warned, {} skipped.\n", count(verdict::pass),
                       count(verdict::fail), count(verdict::warn), count(verdict::skip));
}

std::string to_json(const report& checks) {
  const auto encode = [](const check& each) {
    return json::object{}
        .add("name", each.name)
        .add("result", word_for(each.result))
        .add("detail", each.detail)
        .add("remedy", each.remedy);
  };
  return printable_json(json::object{}.add("checks", json::array(checks, encode)).str()) + "\n";
}

} // namespace troupe::doctor
