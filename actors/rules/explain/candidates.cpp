#include "actors/rules/explain/candidates.hpp"

#include "actors/rules/explain/matching.hpp"
#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/status/reasons.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

candidate lose(const table_entry& entry, const http_request& request, std::string reason,
               std::size_t tests_failed = 0) {
  const auto& path = entry.match.path;
  return {entry.route->id(),
          entry.rule_index,
          describe(entry.hostname, entry.match),
          std::move(reason),
          {!takes_host(entry.hostname, request), tests_failed,
           static_cast<std::size_t>(request.path.end()
                                    - std::ranges::mismatch(path, request.path).in2)}};
}

void add_table_losers(std::vector<candidate>& losers, const candidate_search& search) {
  for (auto at = search.entries.begin(); at != search.entries.end(); ++at) {
    const auto& entry = **at;
    if (!entry.route || at == search.winner)
      continue;
    const auto failed = mismatches(entry.hostname, entry.match, search.request);
    if (at < search.winner)
      losers.push_back(lose(entry, search.request, join(failed, "; "), failed.size()));
    else if (const auto& winner = **search.winner;
             failed.empty()
             && (entry.route != winner.route || entry.rule_index != winner.rule_index))
      losers.push_back(
          lose(entry, search.request, "it matches, but " + why_outranked(entry, winner)));
  }
}

std::optional<std::string> why_not_placed(const route_report& route,
                                          const candidate_search& search) {
  const auto found = search.placed.routes.find(route.meta.key);
  if (found == search.placed.routes.end())
    return std::nullopt;
  const auto& placed = found->second;
  if (!placed.rejected && !placed.sizes.contains(search.request.port) && placed.suspension)
    return describe(placed.suspension);
  return placed.rejected ? std::optional{describe(placed.rejected)} : std::nullopt;
}

/// Why the route's rules are not in the port's table, if they are not.
std::optional<std::string> why_left_out(const route_report& route, const candidate_search& search) {
  const auto& intent = *search.gateway.intent;
  std::string why = fmt::format("it is attached to no listener on port {}", search.request.port);
  for (const auto& parent : route.parents) {
    if (std::ranges::none_of(intent.listeners, [&](const listener& listener) {
          return names_owner(parent, route.id().key.ns, intent.gateway_key(), listener);
        }))
      continue;
    const auto attached =
        attach(as_attaching(route), parent, intent.gateway_key(), intent.listeners);
    if (contains(attached.listeners, search.request.port, &listener::port))
      return why_not_placed(route, search);
    if (attached.rejected)
      why = attached.rejected->message;
  }
  return why;
}

/// Whether the proxy tests this match, which OCI cannot.
bool is_tested_by_proxy(const lowered_rule& rule, const route_match& match,
                        const candidate_search& search) {
  return search.placed.stage == fallback_stage::on && rule.proxied
         && contains(rule.proxied->further_matches, match);
}

std::string why_dropped(const lowered_rule& rule, const candidate_search& search) {
  return search.placed.stage == fallback_stage::on
             ? "the match is refused; the route's status says why"
             : describe(rule.why_closed);
}

void add_unserved(std::vector<candidate>& losers, const shared<route_report>& route,
                  const candidate_search& search) {
  const auto hostname = hostname_met(route->hostnames, search.request);
  if (!hostname)
    return;
  const auto left_out = why_left_out(*route, search);
  for (std::size_t index = 0; index < route->rules.size(); ++index) {
    const auto add = [&](const route_match& match, const std::string& reason) {
      if (mismatches(*hostname, match, search.request).empty())
        losers.push_back(lose({{}, *hostname, match, route, index}, search.request, reason));
    };
    const auto& rule = route->rules[index];
    if (left_out)
      for (const auto& match : rule.matches)
        add(match, "it matches, but is not served: " + *left_out);
    for (const auto& match : rule.dropped_matches)
      if (left_out || !is_tested_by_proxy(rule, match, search))
        add(match, "it is not served: " + left_out.value_or(why_dropped(rule, search)));
  }
}

} // namespace

std::vector<candidate> losers_of(const candidate_search& search) {
  std::vector<candidate> losers;
  for (const auto& route : search.gateway.routes)
    if (!route->traits().is_stream())
      add_unserved(losers, route, search);
  add_table_losers(losers, search);
  std::ranges::stable_sort(losers, {}, &candidate::missed_by);
  return losers;
}

} // namespace troupe::rules
