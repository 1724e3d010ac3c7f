#include "actors/rules/rank.hpp"

#include "actors/rules/attach.hpp"
#include "actors/rules/hostnames.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

/// The greater comes first. The hostnames themselves only keep equals together, in a fixed order.
auto precedence(const table_entry& entry) {
  return std::tuple{specificity(entry.listener_hostname),
                    std::string_view{entry.listener_hostname},
                    entry.route != nullptr,
                    specificity(entry.hostname),
                    std::string_view{entry.hostname},
                    entry.match.path_type == match_type::exact,
                    entry.match.path.size(),
                    entry.match.headers.size(),
                    entry.match.query.size()};
}

bool outranks(const table_entry& one, const table_entry& other) {
  if (const auto order = precedence(one) <=> precedence(other); std::is_neq(order))
    return std::is_gt(order);
  if (one.route != other.route)
    return is_senior(one.route->meta, other.route->meta);
  return one.rule_index < other.rule_index;
}

/// The hostnames of the port's listeners that take the route.
std::set<std::string> doors_of(const route_report& route, const port_input& input) {
  const applicant asking{route.meta.key.ns, route.namespace_labels, route.hostnames};
  const auto& gateway_key = input.gateway.gateway_key;
  std::set<std::string> doors;
  for (const auto& parent : route.parents) {
    if (!parent.is_gateway() || parent.resolved_from(route.meta.key.ns) != gateway_key)
      continue;
    for (const auto* door :
         attach(asking, parent, gateway_key.ns, input.gateway.listeners).listeners)
      if (door->port == input.port)
        doors.insert(door->hostname);
  }
  return doors;
}

void add_route(route_table& table, const shared<route_report>& route, const std::string& door) {
  for (const auto& hostname : intersect(door, route->hostnames))
    for (std::size_t index = 0; index < route->rules.size(); ++index)
      for (const auto& match : route->rules[index].matches)
        table.push_back({door, hostname, match, route, index});
}

void add_listener_ends(route_table& table, const port_input& input) {
  std::set<std::string> hostnames;
  for (const auto& door : input.gateway.listeners)
    if (door.port == input.port)
      hostnames.insert(door.hostname);
  for (const auto& narrow : hostnames)
    if (std::ranges::any_of(
            hostnames, [&](const auto& wide) { return wide != narrow && covers(wide, narrow); }))
      table.push_back({narrow, narrow});
}

} // namespace

route_table rank(const port_input& input) {
  route_table table;
  for (const auto& route : input.routes)
    for (const auto& door : doors_of(*route, input))
      add_route(table, route, door);
  add_listener_ends(table, input);
  std::ranges::stable_sort(table, outranks);
  return table;
}

std::string why_outranked(const table_entry& loser, const table_entry& winner) {
  if (loser.listener_hostname != winner.listener_hostname)
    return "the listener for " + winner.listener_hostname + " is more specific, and takes the host";
  if (loser.hostname != winner.hostname)
    return "the hostname " + winner.hostname + " is more specific";
  if (loser.match.path_type != winner.match.path_type)
    return "an exact path beats a prefix";
  if (loser.match.path.size() != winner.match.path.size())
    return "the prefix " + winner.match.path + " is longer";
  if (loser.match.headers.size() != winner.match.headers.size())
    return "the winner tests more headers";
  if (loser.match.query.size() != winner.match.query.size())
    return "the winner tests more query parameters";
  if (loser.route == winner.route)
    return "an earlier rule of the same route matches too";
  const bool is_older = winner.route->meta.created_at != loser.route->meta.created_at;
  return "route " + to_string(winner.route->meta.key)
         + (is_older ? " is older" : " is as old, and comes first by name");
}

bool is_senior(const metadata& one, const metadata& other) {
  if (one.created_at != other.created_at)
    return one.created_at < other.created_at;
  return to_string(one.key) < to_string(other.key);
}

} // namespace troupe::rules
