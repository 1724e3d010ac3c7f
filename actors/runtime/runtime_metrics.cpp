#include "actors/runtime/runtime_metrics.hpp"

#include "actors/runtime/runtime.hpp"

namespace troupe {
namespace {

constexpr auto gauge = metric::type::gauge;
constexpr metric leader{gauge, "troupe_leader", "1 if this replica leads."};
constexpr metric reachable{gauge, "troupe_kubernetes_reachable",
                           "1 if every watch and the lease are in working order."};
constexpr metric actors{gauge, "troupe_actors", "Actors in each state."};
constexpr metric mailbox_depth{gauge, "troupe_mailbox_depth",
                               "Messages waiting in the fullest mailbox of the kind."};
constexpr metric watch_up{gauge, "troupe_watch_up", "1 if the kind is listed and its watch works."};
constexpr metric watch_age{gauge, "troupe_watch_age_seconds",
                           "Time since the API server last said anything about the kind."};
constexpr metric watch_objects{gauge, "troupe_watch_objects", "Objects in the cache."};

struct tally {
  std::array<int, actor_state_names.size()> by_state{};
  std::int64_t deepest_mailbox = 0;
};

void record_watcher(const actor_facts& watcher, wall_time now, metrics& into) {
  const string_map labels{{"kind", watcher.object}};
  into.record(watch_up, labels, watcher.state == actor_state::idle ? 1 : 0);
  into.record(watch_objects, labels, static_cast<double>(watcher.objects));
  if (watcher.last_contact)
    into.record(watch_age, labels, to_seconds(now - *watcher.last_contact));
}

} // namespace

void record_present_state(const runtime& replica, wall_time now, metrics& into) {
  into.record(leader, {}, replica.is_leader() ? 1 : 0);
  into.record(reachable, {}, replica.problems().empty() ? 1 : 0);

  std::map<std::string, tally> kinds;
  for (const auto& actor : replica.actors().all()) {
    auto& counted = kinds[actor.kind];
    ++counted.by_state.at(static_cast<std::size_t>(actor.state));
    counted.deepest_mailbox = std::max(counted.deepest_mailbox, actor.mailbox);
    if (actor.kind == "Watcher")
      record_watcher(actor, now, into);
  }
  for (const auto& [kind, counted] : kinds) {
    into.record(mailbox_depth, {{"kind", kind}}, static_cast<double>(counted.deepest_mailbox));
    for (std::size_t state = 0; state < actor_state_names.size(); ++state)
      into.record(actors, {{"kind", kind}, {"state", actor_state_names.at(state)}},
                  counted.by_state.at(state));
  }
}

} // namespace troupe
