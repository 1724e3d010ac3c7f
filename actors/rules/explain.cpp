#include "actors/rules/explain.hpp"

#include "actors/rules/hostnames.hpp"
#include "actors/rules/patterns.hpp"
#include "actors/rules/policy_merge.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

std::string without_port(const std::string& host) {
  return host.substr(0, host.find(':'));
}

/// OCI always writes the port out.
explained_redirect follow(const redirect& target, const http_request& request) {
  const auto either = [](const std::string& given, const std::string& kept) {
    return given.empty() ? kept : given;
  };
  return {target.status, fmt::format("{}://{}:{}{}{}{}",
                                     either(target.scheme, request.is_secure ? "https" : "http"),
                                     either(target.hostname, without_port(request.host)),
                                     target.port, either(target.path, request.path),
                                     request.raw_query.empty() ? "" : "?", request.raw_query)};
}

std::optional<explained_redirect> redirect_at(const front& met, const http_request& request) {
  for (const auto& [path, is_prefix, target] : met.rules.redirects)
    if (passes(request.path, {is_prefix ? match_type::starts_with : match_type::exact, path}))
      return follow(target, request);
  return std::nullopt;
}

/// Follows a request through one Gateway on one load balancer.
class explainer {
public:
  explainer(const snapshot& site, const gateway_input& gateway, const http_request& request)
      : site_(site),
        gateway_(gateway),
        request_(request),
        told_{.gateway = to_string(gateway.intent->gateway_key), .load_balancer = site.id} {}

  explanation tell() && {
    const auto door = std::ranges::find(listeners(), request_.port, &listener::port);
    if (door == listeners().end())
      told_.verdict =
          fmt::format("Gateway {} serves no listener on port {}.", told_.gateway, request_.port);
    else if (request_.is_secure != (door->protocol == "HTTPS"))
      told_.verdict =
          fmt::format("Port {} of Gateway {} speaks {}, not {}.", request_.port, told_.gateway,
                      door->protocol, request_.is_secure ? "HTTPS" : "HTTP");
    else
      enter(assess(site_));
    return std::move(told_);
  }

private:
  const std::vector<listener>& listeners() const { return gateway_.intent->listeners; }

  void enter(const assessment& state) {
    const auto* const door = listener_for_host();
    if (const auto why = why_not_listening(state.placed, door)) {
      told_.verdict = fmt::format("Gateway {} cannot listen: {}.", told_.gateway, *why);
      return;
    }
    const auto table = own_part_of(state.placed.tables.at(request_.port));
    const auto winner = std::ranges::find_if(table, [&](const table_entry& entry) {
      return mismatches(entry.hostname, entry.match, request_).empty();
    });
    const auto& met =
        *most_specific(state.placed.fronts, {request_.port, without_port(request_.host)});
    told_.listener = door == nullptr ? "" : door->name;
    told_.candidates = losers_of({request_, gateway_, state.placed, table, winner});
    told_.redirection = redirect_at(met, request_);
    if (winner != table.end() && winner->route)
      told_.winner = {winner->route->id, winner->rule_index,
                      describe(winner->hostname, winner->match)};

    if (const auto& sent = told_.redirection)
      told_.verdict =
          fmt::format("{} redirects it to {}, with status {}.",
                      told_.winner ? describe_winner() : "OCI", sent->location, sent->status);
    else if (told_.winner)
      reach(*winner, met, state.aim);
    else if (told_.listener.empty())
      told_.verdict = fmt::format("No listener on port {} takes the host {}, so OCI answers 502.",
                                  request_.port, request_.host);
    else
      told_.verdict =
          fmt::format("No rule of listener {} matches, so OCI answers 502.", told_.listener);
    note_what_oci_holds(state.aim);
  }

  /// Null if none takes the host.
  const listener* listener_for_host() const {
    const listener* best = nullptr;
    for (const auto& door : listeners())
      if (door.port == request_.port && takes_host(door.hostname, request_)
          && (best == nullptr || specificity(door.hostname) > specificity(best->hostname)))
        best = &door;
    return best;
  }

  std::optional<std::string> why_not_listening(const placement& placed,
                                               const listener* door) const {
    const auto refused = placed.refused_listeners.find(gateway_.intent->gateway_key);
    if (refused != placed.refused_listeners.end())
      for (const auto& [point, why] : refused->second)
        if (point.port == request_.port
            && (door != nullptr ? point == door->point() : !placed.tables.contains(point.port)))
          return why.message;
    for (const auto& other : *site_.serving)
      if (door != nullptr && other.intent != gateway_.intent
          && outbids(*other.intent, *door, placed))
        return "the host belongs to Gateway " + to_string(other.intent->gateway_key);
    return std::nullopt;
  }

  /// Whether another Gateway has a more specific listener for the host.
  bool outbids(const gateway_intent& other, const listener& ours, const placement& placed) const {
    const auto refused = placed.refused_listeners.find(other.gateway_key);
    return std::ranges::any_of(other.listeners, [&](const listener& door) {
      return door.port == ours.port && takes_host(door.hostname, request_)
             && specificity(door.hostname) > specificity(ours.hostname)
             && (refused == placed.refused_listeners.end()
                 || !refused->second.contains(door.point()));
    });
  }

  /// Other Gateways may share the port.
  route_table own_part_of(route_table table) const {
    std::erase_if(table, [&](const table_entry& entry) {
      const listen_point point{request_.port, entry.listener_hostname};
      return std::ranges::count(listeners(), point, &listener::point) == 0;
    });
    return table;
  }

  std::string describe_winner() const {
    return fmt::format("Rule {} of route {}", told_.winner->rule,
                       to_string(told_.winner->route.key));
  }

  void reach(const table_entry& winner, const front& met, const goal& aim) {
    const auto* const group = winner.backends();
    if (group == nullptr) {
      told_.verdict = fmt::format(
          "{} matches, but fails closed, so OCI answers 502: {}.", describe_winner(),
          winner.why_suspended.empty() ? winner.rule().why_closed : winner.why_suspended);
      return;
    }
    const auto set = site_.ours.naming.backend_set(*group);
    const auto& backends = aim.wanted.backend_sets.at(set).backends;
    std::vector<std::string> targets;
    for (const auto& [target, weight, is_left_out] : group->members) {
      if (is_left_out)
        continue;
      told_.backends.push_back(
          {target, weight, set,
           group->identity.empty() ? backends.size() : count_in(backends, target)});
      targets.push_back(
          fmt::format("port {} of Service {}", target.port, to_string(target.service)));
    }
    told_.header_edits = met.rules.header_edits;
    told_.verdict = fmt::format("{} sends it to {}{}.", describe_winner(),
                                fmt::join(targets, " or "), group->tls ? ", over TLS" : "");
    if (backends.empty())
      told_.notes.emplace_back("The Service has no ready endpoint. Until it has, OCI answers 502.");
    else if (!aim.remarks.at(set).empty())
      told_.notes.push_back("OCI serves it, but " + aim.remarks.at(set) + ".");
  }

  std::size_t count_in(const std::set<oci::backend>& backends, const service_port& target) const {
    const auto found = destinations_of(target, *site_.supply).value_or(destinations{});
    return static_cast<std::size_t>(std::ranges::count_if(
        found.backends, [&](const auto& each) { return has_endpoint(backends, each); }));
  }

  void note_what_oci_holds(const goal& aim) {
    const auto name = site_.ours.naming.for_port(request_.port);
    if (!site_.observed)
      told_.notes.emplace_back(
          "This replica has not read OCI, so this is what the cluster asks for. "
          "The leader knows what OCI holds.");
    else if (!has_fronts_of(aim)
             || rules_in(site_.observed->config, name) != rules_in(aim.wanted, name))
      told_.notes.emplace_back(
          "OCI does not hold all of this port's rules yet, so for now it may answer otherwise.");
  }

  bool has_fronts_of(const goal& aim) const {
    const auto on_port = [&](const oci::configuration& config) {
      auto fronts = fronts_in(config, site_.ours.naming);
      std::erase_if(fronts, [&](const auto& each) { return each.first.port != request_.port; });
      return fronts;
    };
    return on_port(aim.wanted) == on_port(site_.observed->config);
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
