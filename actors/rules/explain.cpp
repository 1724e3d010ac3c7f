#include "actors/rules/explain.hpp"

#include "actors/rules/hostnames.hpp"
#include "actors/rules/policy_merge.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

/// Follows a request through one Gateway on one load balancer.
class explainer {
public:
  explainer(const snapshot& site, const gateway_input& gateway, const http_request& request)
      : site_(site),
        gateway_(gateway),
        request_(request),
        told_{.gateway = to_string(gateway.intent->gateway_key), .load_balancer = site.id} {}

  explanation tell() && {
    if (std::ranges::count(listeners(), request_.port, &listener::port) == 0)
      told_.verdict =
          fmt::format("Gateway {} serves no listener on port {}.", told_.gateway, request_.port);
    else if (request_.is_secure)
      told_.verdict = fmt::format("Port {} of Gateway {} speaks HTTP, not HTTPS.", request_.port,
                                  told_.gateway);
    else
      enter(assess(site_));
    return std::move(told_);
  }

private:
  const std::vector<listener>& listeners() const { return gateway_.intent->listeners; }

  void enter(const assessment& state) {
    const auto refused = state.placed.refused_ports.find(gateway_.intent->gateway_key);
    if (refused != state.placed.refused_ports.end() && refused->second.contains(request_.port)) {
      told_.verdict = fmt::format("Gateway {} cannot listen: {}.", told_.gateway,
                                  refused->second.at(request_.port));
      return;
    }
    const auto& table = state.placed.tables.at(request_.port);
    const auto winner = std::ranges::find_if(table, [&](const table_entry& entry) {
      return mismatches(entry.hostname, entry.match, request_).empty();
    });
    told_.listener = listener_name(winner == table.end() ? nullptr : &*winner);
    told_.candidates = losers_of({request_, gateway_, state.placed, table, winner});
    if (winner != table.end() && winner->route)
      reach(*winner, state.aim);
    else if (told_.listener.empty())
      told_.verdict = fmt::format("No listener on port {} takes the host {}, so OCI answers 502.",
                                  request_.port, request_.host);
    else
      told_.verdict =
          fmt::format("No rule of listener {} matches, so OCI answers 502.", told_.listener);
    note_what_oci_holds(state.aim);
  }

  std::string listener_name(const table_entry* winner) const {
    const listener* best = nullptr;
    for (const auto& door : listeners()) {
      const bool takes = winner != nullptr ? door.hostname == winner->listener_hostname
                                           : takes_host(door.hostname, request_);
      if (door.port == request_.port && takes
          && (best == nullptr || specificity(door.hostname) > specificity(best->hostname)))
        best = &door;
    }
    return best == nullptr ? "" : best->name;
  }

  void reach(const table_entry& winner, const goal& aim) {
    const auto& key = winner.route->meta.key;
    const auto& rule = winner.route->rules[winner.rule_index];
    told_.winner = {key, winner.rule_index, describe(winner.hostname, winner.match)};
    const auto subject = fmt::format("Rule {} of route {}", winner.rule_index, to_string(key));
    if (!rule.backend) {
      told_.verdict = fmt::format("{} matches, but fails closed, so OCI answers 502: {}.", subject,
                                  rule.why_closed);
      return;
    }
    const auto set = site_.ours.naming.backend_set(*rule.backend);
    const auto endpoints = aim.wanted.backend_sets.at(set).backends.size();
    told_.backends.push_back({*rule.backend, rule.weight, set, endpoints});
    told_.verdict = fmt::format("{} sends it to port {} of Service {}.", subject,
                                rule.backend->port, to_string(rule.backend->service));
    if (endpoints == 0)
      told_.notes.emplace_back("The Service has no ready endpoint. Until it has, OCI answers 502.");
  }

  void note_what_oci_holds(const goal& aim) {
    const auto name = site_.ours.naming.for_port(request_.port);
    if (!site_.observed)
      told_.notes.emplace_back(
          "This replica has not read OCI, so this is what the cluster asks for. "
          "The leader knows what OCI holds.");
    else if (!site_.observed->config.listeners.contains(name)
             || rules_in(site_.observed->config, name) != rules_in(aim.wanted, name))
      told_.notes.emplace_back(
          "OCI does not hold all of this port's rules yet, so for now it may answer otherwise.");
  }

  const snapshot& site_;
  const gateway_input& gateway_;
  const http_request& request_;
  explanation told_;
};

bool is_at(const snapshot& site, const std::string& address) {
  return site.observed && std::ranges::count(site.observed->addresses, address) > 0;
}

/// How far short the request falls. Of several Gateways, the one where it gets furthest is meant.
auto shortfall_of(const explanation& told) {
  const bool has_near_miss = !told.winner && !told.candidates.empty();
  return std::tuple{!told.winner, told.listener.empty(), !has_near_miss && !told.winner,
                    has_near_miss ? told.candidates.front().missed_by : distance{}};
}

/// One for each Gateway that the request may be meant for.
std::map<std::string, explanation> explain_each(const std::vector<snapshot>& load_balancers,
                                                const http_request& request,
                                                const std::optional<object_key>& gateway) {
  const bool names_an_address = !gateway && std::ranges::any_of(load_balancers, [&](auto& site) {
    return is_at(site, request.address);
  });
  std::map<std::string, explanation> each;
  for (const auto& site : load_balancers) {
    if (!site.serving || (names_an_address && !is_at(site, request.address)))
      continue;
    for (const auto& input : *site.serving) {
      const auto& intent = *input.intent;
      const auto name = to_string(intent.gateway_key);
      const bool is_meant =
          gateway ? intent.gateway_key == *gateway
                  : std::ranges::count(intent.listeners, request.port, &listener::port) > 0;
      // A Gateway that is moving is on two load balancers.
      if (is_meant && (!each.contains(name) || is_at(site, request.address)))
        each[name] = explainer{site, input, request}.tell();
    }
  }
  return each;
}

std::string list_names(const std::map<std::string, explanation>& each) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (const auto& [name, told] : each)
    if (names.size() < most_named)
      names.push_back(name);
  if (each.size() > most_named)
    names.push_back(fmt::format("and {} more", each.size() - most_named));
  return fmt::to_string(fmt::join(names, ", "));
}

} // namespace

result<explanation> explain(const std::vector<snapshot>& load_balancers,
                            const http_request& request, const std::optional<object_key>& gateway) {
  auto each = explain_each(load_balancers, request, gateway);
  if (each.empty() && gateway)
    return failure{fault::rejected,
                   "Troupe serves no Gateway " + to_string(*gateway) + " on a load balancer"};
  if (each.empty())
    return explanation{fmt::format("No Gateway serves a listener on port {}.", request.port)};

  const auto shortfall = [](const auto& entry) { return shortfall_of(entry.second); };
  const auto least = shortfall(*std::ranges::min_element(each, {}, shortfall));
  std::erase_if(each, [&](const auto& entry) { return shortfall(entry) > least; });
  auto told = each.begin()->second;
  if (each.size() == 1)
    return told;

  const auto names = list_names(each);
  if (told.winner)
    return failure{fault::rejected,
                   "several Gateways would serve it; name one as the gateway: " + names};
  told.notes.push_back("These Gateways come equally near to serving it: " + names + ".");
  return told;
}

} // namespace troupe::rules
