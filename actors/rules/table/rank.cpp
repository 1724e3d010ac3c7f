#include "actors/rules/table/rank.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/resolve/route_size.hpp"
#include "actors/rules/table/policies.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

bool is_grpc(const route_report* route) {
  return route != nullptr && route->id().kind == grpc_route::type.name;
}

/// The greater comes first. The hostnames themselves only keep equals together, in a fixed order.
auto precedence(const table_entry& entry) {
  return std::tuple{specificity(entry.listener_hostname),
                    std::string_view{entry.listener_hostname},
                    entry.route != nullptr,
                    specificity(entry.route_hostname),
                    std::string_view{entry.route_hostname},
                    is_grpc(entry.route.get()),
                    standing_of(entry.match.path_type),
                    entry.match.path.size(),
                    !entry.match.method.empty(),
                    entry.match.headers.size(),
                    entry.match.query.size()};
}

std::vector<route_match> matches_of(const lowered_rule& rule, ranking how) {
  if (how.has_proxy && is_refused_for_size(rule))
    return rule.proxied->further_matches;
  auto matches = how.is_of_dropped_matches ? rule.dropped_matches : rule.matches;
  if (how.has_proxy && rule.proxied)
    append(matches, rule.proxied->further_matches);
  return matches;
}

void add_route(route_table& table, const shared<route_report>& route,
               const std::string& listener_hostname, const policy_list& of_listener, ranking how) {
  for (const auto& [hostname, own] : intersect(listener_hostname, route->hostnames)) {
    for (std::size_t index = 0; index < route->rules.size(); ++index) {
      auto policies = of_listener;
      append(policies, filtered(policies_on(*route, index),
                                [&](const auto& each) { return !contains(of_listener, each); }));
      for (auto& match : matches_of(route->rules[index], how)) {
        if (how.mixes_kinds && is_grpc(route.get()))
          match.headers.push_back({"content-type", "application/grpc", match_type::starts_with});
        table.push_back(
            {listener_hostname, hostname, std::move(match), route, index, on_oci{}, own, policies});
      }
    }
  }
}

/// Between entries of equal precedence.
bool wins_tie(const table_entry& one, const table_entry& other) {
  if (one.route != other.route)
    return is_older(one.route->source, other.route->source);
  return one.rule_index < other.rule_index;
}

/// As by `outranks`. Entries are large, so each is judged once, and moved once.
route_table sorted(route_table table) {
  std::vector<std::pair<decltype(precedence({})), table_entry*>> order;
  order.reserve(table.size());
  for (auto& entry : table)
    order.emplace_back(precedence(entry), &entry);
  std::ranges::stable_sort(order, [](const auto& one, const auto& other) {
    const auto standing = one.first <=> other.first;
    return std::is_neq(standing) ? std::is_gt(standing) : wins_tie(*one.second, *other.second);
  });
  return map_to_vector(order, [](const auto& each) { return std::move(*each.second); });
}

} // namespace

std::string describe_rule(const table_entry& entry) {
  return fmt::format("rule {} of {} {}", entry.rule_index, entry.route->id().kind,
                     to_string(entry.route->id().key));
}

/// The Gateway API leaves the place of patterns open. Below prefixes, `/` would hide them all.
int standing_of(match_type path_type) {
  constexpr std::array ascending{match_type::prefix, match_type::regular_expression,
                                 match_type::ends_with, match_type::starts_with, match_type::exact};
  return static_cast<int>(std::ranges::find(ascending, path_type) - ascending.begin());
}

served_listener::served_listener(const gateway_input* input, const listener* own)
    : gateway(input),
      spec(own),
      owner_key(own->set ? under_listener_set(*own->set)
                         : under_gateway(input->intent->gateway_key())) {}

bool served_listener::takes(const route_report& route) const {
  return std::ranges::any_of(route.parents, [&](const parent_ref& parent) {
    return rules::takes(*spec, gateway->intent->gateway_key(), as_attaching(route), parent);
  });
}

policy_list served_listener::policies() const {
  return policies_on(*gateway, *spec);
}

generations served_listener::policy_receipts() const {
  return receipts_for(policies(), gateway->intent->source.uid);
}

const termination* served_listener::tls_termination() const {
  return find_or_null(gateway->intent->terminations, spec->point());
}

std::optional<int> served_listener::idle_timeout() const {
  const auto& given = gateway->intent->traffic.idle_timeouts;
  return given && given->contains(spec->name) ? std::optional{given->at(spec->name)} : std::nullopt;
}

std::pair<symbol, std::int64_t> served_listener::owner() const {
  const auto& intent = *gateway->intent;
  return {owner_key, spec->set ? intent.listener_sets.at(*spec->set) : intent.source.generation};
}

std::vector<shared<route_report>> routes_on(const std::vector<served_listener>& listeners,
                                            bool (*counts)(const route_report&)) {
  std::set<shared<route_report>> taken;
  for (const auto& served : listeners)
    for (const auto& route : served.gateway->routes)
      if ((counts == nullptr || counts(*route)) && served.takes(*route))
        taken.insert(route);
  std::vector<shared<route_report>> routes{taken.begin(), taken.end()};
  sort_by_age(routes, [](const auto& each) -> auto& { return each->source; });
  return routes;
}

std::vector<std::string> covered_hostnames(const std::vector<served_listener>& listeners) {
  std::vector<std::string> covered;
  for (const auto& narrow : listeners)
    if (std::ranges::any_of(listeners, [&](const served_listener& wide) {
          return wide.spec != narrow.spec && covers(wide.spec->hostname, narrow.spec->hostname);
        }))
      covered.push_back(narrow.spec->hostname);
  return covered;
}

bool outranks(const table_entry& one, const table_entry& other) {
  const auto standing = precedence(one) <=> precedence(other);
  return std::is_neq(standing) ? std::is_gt(standing) : wins_tie(one, other);
}

route_table rank(const std::vector<served_listener>& listeners, ranking how) {
  route_table table;
  table.reserve(listeners.empty() ? 0 : listeners.front().gateway->routes.size());
  for (const auto& served : listeners) {
    const auto policies = served.policies();
    for (const auto& route : served.gateway->routes)
      if (served.takes(*route))
        add_route(table, route, served.spec->hostname, policies, how);
  }
  for (const auto& hostname : covered_hostnames(listeners))
    table.push_back({hostname, hostname});
  return sorted(std::move(table));
}

route_table rank_streams(const served_listener& served) {
  route_table winners;
  std::set<std::string> taken;
  for (auto& entry : rank({served}))
    if (taken.insert(entry.hostname).second)
      winners.push_back(std::move(entry));
  return winners;
}

std::string why_outranked(const table_entry& loser, const table_entry& winner) {
  if (loser.listener_hostname != winner.listener_hostname)
    return "the listener for " + winner.listener_hostname + " is more specific, and takes the host";
  if (loser.route_hostname != winner.route_hostname)
    return "the hostname " + winner.route_hostname + " is more specific";
  if (loser.route->id().kind != winner.route->id().kind)
    return "a GRPCRoute comes before an HTTPRoute";
  if (loser.match.path_type != winner.match.path_type)
    return winner.match.path_type == match_type::exact
               ? "an exact path beats a prefix"
               : "a pattern for the path's start comes first, then one for its end, then any "
                 "other, then a prefix";
  if (loser.match.path.size() != winner.match.path.size())
    return "the prefix " + winner.match.path + " is longer";
  if (loser.match.method.empty() != winner.match.method.empty())
    return "the winner tests the method";
  if (loser.match.headers.size() != winner.match.headers.size())
    return "the winner tests more headers";
  if (loser.match.query.size() != winner.match.query.size())
    return "the winner tests more query parameters";
  if (loser.route == winner.route)
    return "an earlier rule of the same route matches too";
  const bool is_older = winner.route->source.created_at != loser.route->source.created_at;
  return "route " + to_string(winner.route->id().key)
         + (is_older ? " is older" : " is as old, and comes first by name");
}

} // namespace troupe::rules
