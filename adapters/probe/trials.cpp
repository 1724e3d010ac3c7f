#include "adapters/probe/trials.hpp"

#include "adapters/probe/quoting.hpp"

namespace troupe::probe {
namespace {

constexpr int experiment_attempts = 3;

/// How long OCI took to create the load balancer is the measure of how slow it is today. At the
/// usual 45 s, a change has as long to take effect, and a new address has four and a half minutes.
duration patience_for_change(duration creation_time) {
  return std::clamp<duration>(creation_time, 15s, 1min);
}

duration patience_for_address(duration creation_time) {
  return std::min<duration>(6 * creation_time, 5min);
}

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
  return work.poll(patience_for_change(main.creation_time()), control);
}

bool testbed::await_first_answer(const scratch_balancer& created,
                                 const std::function<bool()>& is_answered) const {
  if (await(is_answered))
    return true;
  const auto patience = patience_for_address(main.creation_time());
  const auto left = created.created_at() + patience - now();
  if (left <= 0s)
    return false;
  work.tell(fmt::format("No answer yet. A new address can take minutes, so it has {:.0f} s in all.",
                        to_seconds(patience)));
  return work.poll(left, is_answered);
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
