#include "adapters/console/overview.hpp"

#include "adapters/console/actor_views.hpp"
#include "adapters/console/leader_view.hpp"
#include "adapters/console/responses.hpp"

#include <algorithm>
#include <span>

namespace troupe::console {
namespace {

constexpr std::size_t most_concerns = 100;

json::object encode_replica(const replica_facts& each, bool is_leader) {
  return json::object{}
      .add("name", name_in(each.identity))
      .add("identity", each.identity)
      .add_or_null("version", each.version)
      .add_or_null("startedAt", each.started_at)
      .add("isLeader", is_leader);
}

/// The list of replicas may lag, or be out of reach, but this replica and the Lease's holder are
/// known.
json::value encode_replicas(std::vector<replica_facts> replica_list, const replica_facts& self,
                            bool leads, const shared<lease>& held) {
  std::erase_if(replica_list,
                [&](const replica_facts& each) { return each.identity == self.identity; });
  replica_list.push_back(self);
  if (held && !contains(replica_list, held->holder, &replica_facts::identity))
    replica_list.push_back(
        {.identity = held->holder, .last_seen = held->renewed_at, .is_ready = true});
  std::ranges::sort(replica_list, {}, &replica_facts::identity);
  return json::array(replica_list, [&](const replica_facts& each) {
    const bool is_self = each.identity == self.identity;
    return encode_replica(each, is_self ? leads : held && held->holder == each.identity)
        .add_or_null("lastSeen", each.last_seen)
        .add("ready", each.is_ready)
        .add("isSelf", is_self);
  });
}

json::value encode_watchers(const std::vector<actor_facts>& actors) {
  std::vector<json::value> watchers;
  for (const auto& actor : actors)
    if (actor.kind == "Watcher")
      watchers.emplace_back(json::object{}
                                .add("actor", actor.id)
                                .add("kind", actor.object)
                                .add("synced", actor.state == actor_state::idle)
                                .add("objects", actor.objects)
                                .add("lastEvent", time_or_null(actor.last_event))
                                .add("lastContact", time_or_null(actor.last_contact))
                                .add_or_null("error", actor.state == actor_state::backing_off
                                                          ? actor.last_error
                                                          : ""));
  return json::array(watchers);
}

json::value encode_concern(const concern& each) {
  return json::object{}
      .add("actor", each.actor)
      .add("severity", each.is_error ? "error" : "warning")
      .add("text", each.text);
}

json::value encode_kinds(const std::vector<actor_facts>& actors) {
  struct tally {
    int actors = 0;
    std::map<std::string, int> by_state;
  };
  std::map<std::string, tally> kinds;
  for (const auto& actor : actors) {
    auto& counted = kinds[actor.kind];
    ++counted.actors;
    ++counted.by_state[name_of(actor.state)];
  }
  return json::array(kinds, [](const auto& entry) {
    const auto& [kind, counted] = entry;
    return json::object{}
        .add("kind", kind)
        .add("actors", counted.actors)
        .add("states", counted.by_state);
  });
}

json::value encode_namespaces(const std::vector<actor_facts>& actors) {
  auto names = map_to_set(actors, namespace_of);
  names.erase("");
  return json::array(names);
}

} // namespace

json::value overview(const runtime& replica, const replica_facts& self,
                     std::vector<replica_facts> replica_list, mailbox_watch& mailboxes,
                     wall_time now) {
  const auto actors = replica.actors().all();
  mailboxes.look_at(actors, now);
  const auto concerns = concerns_among(actors, mailboxes, now);
  const auto first_concerns = std::span{concerns}.first(std::min(concerns.size(), most_concerns));
  const leader_view leader{replica, self.identity, now};
  const auto& past = replica.actors().past();

  return json::object{}
      .add("now", to_micro_timestamp(now))
      .add("replica", encode_replica(self, leader.leads()))
      .add("leader", leader.encode_leader())
      .add("leaderKnown", leader.is_known())
      .add_or_null("whyNoLeader", leader.why_no_leader())
      .add("failover", leader.encode_failover())
      .add("replicas",
           encode_replicas(std::move(replica_list), self, leader.leads(), leader.held()))
      .add("watchers", encode_watchers(actors))
      .add("attention", json::array(first_concerns, encode_concern))
      .add("attentionTotal", concerns.size())
      .add("kinds", encode_kinds(actors))
      .add("namespaces", encode_namespaces(actors))
      .add("history", json::object{}
                          .add("bytes", past.bytes())
                          .add("limitBytes", past.limit_bytes())
                          .add("note", leader.history_note()));
}

} // namespace troupe::console
