#include "actors/load_balancer/refusal_tracker.hpp"

namespace troupe {
namespace {

/// Another try at a rule makes and removes its backend set, while one at any other part changes
/// nothing unless it succeeds.
constexpr duration first_pause_for_rules = 5min;
constexpr duration first_pause_for_others = 30s;
constexpr duration longest_refusal_pause = 1h;

} // namespace

void refusal_tracker::write_refused(const rules::planned_write& attempt, const failure& why,
                                    bool is_retried, instant now) {
  for (auto* records : {&routes_, &targets_})
    std::erase_if(*records, [&](const auto& each) {
      return each.second.lapses_at + longest_refusal_pause < now;
    });
  const auto& part = attempt.change.part;
  // The guards for a rule that has no way round must stand from one try to the next.
  const auto for_rules = is_retried ? longest_refusal_pause : first_pause_for_rules;
  if (const auto route = attempt.route_to_blame())
    note(routes_[*route], why, for_rules, now);
  else if (!std::holds_alternative<oci::routing_policy>(part))
    note(targets_[oci::target_of(attempt.change)], why,
         std::holds_alternative<oci::backend_set>(part) ? for_rules : first_pause_for_others, now);
}

void refusal_tracker::note(refusal_record& record, const failure& why, duration first_pause,
                           instant now) {
  if (record.lapses_at <= now) {
    record.last = {};
    record.pause = std::clamp(2 * record.pause, first_pause, longest_refusal_pause);
  }
  // The request's id would make each refusal a new message in status.
  record.last = {to_string(failure{why.kind, why.message, why.code}), record.last.times + 1};
  record.lapses_at = now + jittered(record.pause, random_);
}

rules::refusals refusal_tracker::standing_at(instant now) const {
  const auto standing = [&](const std::map<std::string, refusal_record>& records) {
    std::map<std::string, rules::refusal> found;
    for (const auto& [name, record] : records)
      if (record.lapses_at > now)
        found[name] = record.last;
    return found;
  };
  return {standing(routes_), standing(targets_)};
}

std::optional<instant> refusal_tracker::next_lapse(instant now) const {
  std::optional<instant> soonest;
  for (const auto* records : {&routes_, &targets_})
    for (const auto& [name, record] : *records)
      if (record.lapses_at > now)
        soonest = std::min(soonest.value_or(record.lapses_at), record.lapses_at);
  return soonest;
}

} // namespace troupe
