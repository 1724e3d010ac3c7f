#include "adapters/probe/trials.hpp"

#include "adapters/probe/quoting.hpp"

namespace troupe::probe {
namespace {

/// How long a new load balancer's address and backends may take to work, and any later change.
constexpr duration warm_up = 45s;
constexpr duration control_patience = 15s;
constexpr int experiment_attempts = 3;

} // namespace

finding holds(std::string evidence) {
  return {doctor::verdict::pass, std::move(evidence)};
}

finding is_wrong(std::string evidence) {
  return {doctor::verdict::fail, std::move(evidence)};
}

finding untried(std::string reason, std::string remedy) {
  return {doctor::verdict::skip, std::move(reason), std::move(remedy)};
}

bool is_refusal(const failure& why) {
  return why.kind == fault::rejected;
}

std::string testbed::quote(const failure& why) const {
  work.tell("OCI answered: " + to_string(why));
  return without_identifiers(why);
}

finding testbed::cannot_write(std::string_view what, const failure& why) const {
  return untried(fmt::format("{} could not be written: {}", what, quote(why)));
}

finding testbed::judge_failed_write(std::string_view what, const failure& why) const {
  return is_refusal(why) ? is_wrong(fmt::format("OCI refused {}: {}", what, quote(why)))
                         : cannot_write(what, why);
}

bool testbed::await(const std::function<bool()>& control) const {
  return work.poll(std::max(control_patience, main.created_at() + warm_up - now()), control);
}

std::optional<bool> testbed::compare(const std::function<bool()>& control,
                                     const std::function<bool()>& experiment) const {
  if (!await(control))
    return std::nullopt;
  for (int attempt = 0; attempt < experiment_attempts; ++attempt) {
    if (experiment())
      return true;
    work.pause(1s);
    if (!control())
      return std::nullopt;
  }
  return false;
}

finding testbed::unreached(std::string_view what) const {
  return untried(fmt::format("the control, {}, got no answer from a Pod", what),
                 "Check the network rules against the ports in docs/probe.md.");
}

} // namespace troupe::probe
