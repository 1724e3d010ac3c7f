#include "adapters/console/attention.hpp"

#include "actors/load_balancer/display.hpp"
#include "actors/rules/core/conditions.hpp"
#include "adapters/views/problems.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::console {
namespace {

constexpr duration between_looks = 1s;
/// Longer than any OCI write should take, and than a load balancer takes to be created.
constexpr duration long_reconcile = 2min;

std::optional<std::string> failure_of(const actor_facts& actor) {
  switch (actor.state) {
  case actor_state::quarantined:
    return fmt::format("quarantined after {} crashes: {}", actor.recent_crashes, actor.last_error);
  case actor_state::restarting:
    return "crashed, and is about to be restarted: " + actor.last_error;
  case actor_state::backing_off:
    return "failing, and will try again: " + actor.last_error;
  default:
    return std::nullopt;
  }
}

std::vector<std::string> errors_of(const actor_facts& actor) {
  std::vector<std::string> errors;
  if (auto failed = failure_of(actor))
    errors.push_back(std::move(*failed));
  if (actor.conditions)
    for (auto& each : views::problems_in(*actor.conditions))
      errors.push_back(std::move(each.text));
  if (const auto load_balancer = actor.showing<load_balancer_debug_state>())
    append(errors, load_balancer->errors());
  return errors;
}

std::vector<std::string> warnings_of(const actor_facts& actor, const mailbox_watch& mailboxes,
                                     wall_time now) {
  std::vector<std::string> warnings;
  if (actor.is_waiting)
    warnings.push_back(actor.remark);
  else if (actor.kind == "Watcher" && actor.state == actor_state::starting)
    warnings.emplace_back("waiting for its first list");
  if (actor.conditions)
    for (const auto& each : *actor.conditions)
      if (each.state.type == rules::rollouts_condition)
        warnings.push_back(each.state.message);
  if (actor.mailbox >= mailbox_watch::deep)
    warnings.push_back(fmt::format("mailbox {}: {} messages are waiting",
                                   mailboxes.is_growing(actor) ? "growing" : "deep",
                                   actor.mailbox));
  if (actor.reconciling_since && now - *actor.reconciling_since > long_reconcile)
    warnings.push_back(fmt::format("one reconcile has been running for {} minutes",
                                   (now - *actor.reconciling_since) / 1min));
  return warnings;
}

} // namespace

void mailbox_watch::look_at(const std::vector<actor_facts>& actors, wall_time now) {
  if (std::chrono::abs(now - latest_at_) < between_looks)
    return;
  earlier_ = std::exchange(latest_, {});
  latest_at_ = now;
  for (const auto& actor : actors)
    if (actor.mailbox >= deep)
      latest_[actor.id] = actor.mailbox;
}

bool mailbox_watch::is_growing(const actor_facts& actor) const {
  const auto before = earlier_.find(actor.id);
  return before == earlier_.end() || actor.mailbox > before->second;
}

std::vector<concern> concerns_among(const std::vector<actor_facts>& actors,
                                    const mailbox_watch& mailboxes, wall_time now) {
  std::vector<concern> found;
  for (const auto& actor : actors) {
    for (auto& text : errors_of(actor))
      found.push_back({actor.id, true, std::move(text)});
    for (auto& text : warnings_of(actor, mailboxes, now))
      found.push_back({actor.id, false, std::move(text)});
  }
  std::ranges::stable_partition(found, &concern::is_error);
  return found;
}

} // namespace troupe::console
