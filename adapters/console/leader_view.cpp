#include "adapters/console/leader_view.hpp"

#include <fmt/core.h>

namespace troupe::console {
namespace {

std::string describe_failover(const failover& change) {
  constexpr std::array causes{"", ", which gave up the Lease",
                              ", which stopped renewing the Lease"};
  const auto from = name_in(change.from);
  const auto to = name_in(change.to);
  return fmt::format("{} took over from {}{}", to, from == to ? "its own former process" : from,
                     causes.at(static_cast<std::size_t>(change.why)));
}

} // namespace

leader_view::leader_view(const runtime& replica, std::string own_identity, wall_time now)
    : own_identity_(std::move(own_identity)), leads_(replica.is_leader()) {
  for (const auto& elector : replica.actors().of_kind("LeaderElector")) {
    can_reach_lease_ = elector.state == actor_state::idle;
    if (const auto shown = elector.showing<lease_debug_state>())
      shown_ = *shown;
  }
  const auto& seen = shown_.seen;
  if (seen && !seen->holder.empty()
      && (seen->holder == own_identity_ ? leads_ : now < shown_.leads_until))
    held_ = seen;
}

std::string leader_view::why_no_leader() const {
  if (held_)
    return "";
  const auto last = name_in(shown_.last_holder);
  if (!can_reach_lease_)
    return fmt::format("{} cannot reach the Lease on the API server. Nothing is written unless "
                       "another replica can.{}",
                       name_in(own_identity_),
                       last.empty() ? "" : " The last leader that it knew was " + last + ".");
  const std::string waiting = "Nothing is written until a replica takes it.";
  if (!shown_.seen || shown_.seen->holder.empty())
    return "The Lease is free. " + waiting;
  return fmt::format("{} has not renewed the Lease in time. {}", last, waiting);
}

std::string leader_view::history_note() const {
  const auto note = fmt::format("The history shown is only what {} has done since it started.",
                                name_in(own_identity_));
  if (!leads_)
    return note + " It is a standby now, and only a leader writes.";
  return held_ && held_->transitions > 0 ? note + " The writes of earlier leaders are not here."
                                         : note;
}

json::value leader_view::encode_leader() const {
  if (!held_)
    return nullptr;
  return json::object{}
      .add("name", name_in(held_->holder))
      .add("identity", held_->holder)
      .add_or_null("since", held_->acquired_at);
}

json::value leader_view::encode_failover() const {
  const auto& change = shown_.last_failover;
  if (!change)
    return nullptr;
  return json::object{}
      .add("at", to_micro_timestamp(change->at))
      .add("from", name_in(change->from))
      .add("to", name_in(change->to))
      .add("text", describe_failover(*change));
}

} // namespace troupe::console
