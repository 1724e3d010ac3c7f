#include "actors/rules/explain/request_trace.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/path_reading.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/explain/matching.hpp"
#include "actors/rules/explain/oci_dispatch.hpp"
#include "actors/rules/explain/policy_answer.hpp"
#include "actors/rules/explain/proxy_answer.hpp"
#include "actors/rules/explain/stream_trace.hpp"
#include "actors/rules/place/proxy_readiness.hpp"
#include "actors/rules/status/reasons.hpp"
#include "actors/rules/table/policies.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

constexpr int misdirected_request = 421;
constexpr int bad_gateway = 502;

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

std::optional<explained_redirect> redirect_at(const oci_listener& met,
                                              const http_request& request) {
  for (const auto& [path, is_prefix, target] : met.rules.redirects)
    if (passes(request.path, {is_prefix ? match_type::starts_with : match_type::exact, path}))
      return follow(target, request);
  return std::nullopt;
}

std::string_view protocol_of(const http_request& request) {
  if (request.is_stream)
    return request.is_secure ? "bare TLS" : "bare TCP";
  return request.is_secure ? "HTTPS" : "HTTP";
}

bool takes(const listener& candidate, const http_request& request, const placement& placed) {
  if (candidate.port != request.port || candidate.point().is_udp != request.is_udp)
    return false;
  if (candidate.is_http())
    return takes_host(candidate.hostname, request);
  // OCI does not look at the SNI of a stream.
  if (!placed.is_passed(request.port))
    return !placed.waiting_listeners.contains(candidate.point());
  return !candidate.has_sni() || (request.is_secure && takes_host(candidate.hostname, request));
}

bool is_grpc_call(const http_request& request) {
  return request.method == "POST" && has_grpc_content(request);
}

const rejection* rejection_of(const listener& listener, const gateway_input& owner,
                              const placement& placed) {
  const auto& refused = find_or_empty(placed.rejected_listeners, owner.intent->gateway_key());
  return find_or_null(refused, listener.point());
}

class explainer {
public:
  explainer(const snapshot& site, const gateway_input& gateway, const http_request& request)
      : site_(site),
        gateway_(gateway),
        sent_(request),
        request_(request),
        told_{.gateway = to_string(gateway.intent->gateway_key()), .load_balancer = site.id} {}

  explanation tell() && {
    if (!contains(listeners(), request_.port, &listener::port))
      told_.verdict =
          fmt::format("Gateway {} serves no listener on port {}.", told_.gateway, request_.port);
    else
      find_listener(assess(site_));
    return std::move(told_);
  }

private:
  const std::vector<listener>& listeners() const { return gateway_.intent->listeners; }

  std::string host_for_proxy(const placement& placed) const {
    auto host = without_port(sent_.host);
    if (host.ends_with('.') && !ports_with_host_rules(placed.oci_listeners).contains(sent_.port))
      host.pop_back();
    return host;
  }

  void find_listener(const assessment& state) {
    const auto& placed = state.placed;
    if (placed.stage == fallback_stage::on)
      request_.host = host_for_proxy(placed);
    const auto by_sni = listener_for(greeting(placed), placed);
    const bool is_stream = by_sni.spec != nullptr && !by_sni.spec->is_http();
    const auto taker = is_stream ? by_sni : listener_for(request_, placed);
    const bool is_ours = taker.spec != nullptr && taker.gateway->intent == gateway_.intent;
    const auto* const met =
        most_specific(placed.oci_listeners, {request_.port, without_port(request_.host)});
    const auto rejected = rejection_for_host(placed, met != nullptr);
    if (met == nullptr || (rejected && !is_ours))
      told_.verdict = fmt::format("Gateway {} cannot listen: {}.", told_.gateway,
                                  rejected.value_or("the load balancer has no such port"));
    else if (taker.spec != nullptr && !is_ours)
      told_.verdict = fmt::format("The host belongs to Gateway {}, which shares port {}.",
                                  to_string(taker.gateway->intent->gateway_key()), request_.port);
    else if (is_stream)
      route_stream(taker, placed);
    else if (request_.is_udp || oci::carries_streams(met->protocol))
      told_.verdict =
          fmt::format("No listener on port {} takes it, so it is dropped.", request_.port);
    else if (request_.is_stream || request_.is_secure != met->tls.has_value())
      told_.verdict =
          fmt::format("Port {} of Gateway {} speaks {}, not {}.", request_.port, told_.gateway,
                      met->tls ? "HTTPS" : "HTTP", protocol_of(request_));
    else if (by_sni.spec != nullptr && taker.spec != nullptr && by_sni.spec != taker.spec)
      refuse_misdirected(*by_sni.spec);
    else
      route_request(taker.spec != nullptr && taker.spec->is_http() ? taker.spec : nullptr, *met,
                    state);
  }

  void route_stream(const served_listener& taker, const placement& placed) {
    trace_stream(told_, taker, without_port(greeting(placed).host), placed, *site_.supply,
                 site_.ours.naming);
    request_.is_stream = true;
    if (apply_policies(told_,
                       filtered(taker.policies(), std::mem_fn(&policy_report::checks_clients)),
                       request_, placed.is_passed(request_.port) ? "the fallback proxy" : "OCI"))
      told_.backends.clear();
  }

  /// The request as it looks before TLS has ended. Only the proxy chooses a listener by the SNI.
  http_request greeting(const placement& placed) const {
    auto seen = request_;
    if (placed.is_passed(request_.port) && !request_.server_name.empty())
      seen.host = request_.server_name.substr(0, request_.server_name.find_last_not_of('.') + 1);
    return seen;
  }

  void refuse_misdirected(const listener& reached) {
    told_.listener = reached.name;
    told_.served_by = server::proxy;
    told_.why_there = "OCI passes the port through, as TCP";
    told_.status = misdirected_request;
    told_.verdict = fmt::format("The SNI {} leads to listener {}, but the host {} is another's, so "
                                "the fallback proxy answers 421.",
                                request_.server_name, reached.name, request_.host);
  }

  /// `listener` is null if no listener takes the host.
  void route_request(const listener* listener, const oci_listener& met, const assessment& state) {
    told_.listener = listener == nullptr ? "" : listener->name;
    told_.redirection = redirect_at(met, request_);
    const auto taken = rule_taking(sent_, state);
    choose_server(taken, state);
    const auto entries = own_entries_in(state.placed.tables.at(request_.port));
    const bool is_routed_by_oci =
        state.placed.stage != fallback_stage::on || told_.via == taken_by::rule;
    const auto first = std::ranges::find_if(entries, [&](const table_entry* entry) {
      return is_routed_by_oci ? taken && taken->entry == entry
                              : mismatches(entry->hostname, entry->match, request_).empty();
    });
    told_.candidates = losers_of({request_, gateway_, state.placed, entries, first});
    const auto* const winner = first != entries.end() && (*first)->route ? *first : nullptr;
    if (winner != nullptr)
      told_.winner = {winner->route->id(), winner->rule_index,
                      describe(winner->hostname, winner->match)};

    policies_ = winner != nullptr     ? winner->policies
                : listener != nullptr ? policies_on(gateway_, *listener)
                                      : policy_list{};
    if (is_refused_by_oci(state.placed))
      told_.redirection.reset();
    else if (told_.served_by == server::proxy)
      pass_to_proxy(winner, state);
    else
      answer_by_oci(winner, met, state.desired);
    note_transition(state.placed);
    if (met.protocol == oci::grpc_protocol && !is_grpc_call(request_))
      told_.notes.emplace_back("The port takes only gRPC, so this holds only for a POST over "
                               "HTTP/2 with Content-Type: application/grpc.");
    note_what_oci_holds(state.desired);
  }

  /// OCI's ALLOW rules act before it routes.
  bool is_refused_by_oci(const placement& placed) {
    const auto& on_port = find_or_empty(placed.policies_on_oci, request_.port).policies;
    auto attempt = told_;
    const bool is_refused = apply_policies(attempt, on_port, request_, "OCI");
    if (!is_refused && told_.served_by == server::proxy)
      return false;
    told_ = std::move(attempt);
    if (is_refused) {
      told_.served_by = server::oci;
      told_.why_there = told_.via ? "its listener refuses the client before it routes" : "";
    }
    return is_refused;
  }

  void choose_server(const std::optional<compiled_rule>& taken, const assessment& state) {
    told_.served_by = server::oci;
    if (state.placed.stage != fallback_stage::on)
      return;
    const auto way = dispatch_of(taken, state.desired);
    told_.via = way.via;
    told_.why_there =
        state.placed.is_passed(request_.port) ? "OCI passes the port through, as TCP" : way.reason;
    if (!way.leads_to_proxy())
      return;
    told_.served_by = server::proxy;
    request_ = as_forwarded(std::move(request_));
  }

  void answer_by_oci(const table_entry* winner, const oci_listener& met,
                     const desired_state& desired) {
    if (const auto& sent = told_.redirection) {
      told_.status = sent->status;
      told_.verdict =
          fmt::format("{} redirects it to {}, with status {}.",
                      told_.winner ? told_.describe_winner() : "OCI", sent->location, sent->status);
    } else if (winner != nullptr) {
      reach(*winner, met, desired);
    } else {
      told_.status = bad_gateway;
      told_.verdict = told_.describe_miss(request_) + ", so OCI answers 502.";
    }
  }

  void pass_to_proxy(const table_entry* winner, const assessment& state) {
    const bool is_passed = state.placed.is_passed(request_.port);
    if (is_passed
        && pods_of(site_.supply->proxy->target, *site_.supply)
               .value_or(destinations{})
               .backends.empty()) {
      told_.verdict =
          "It is for the fallback proxy, which has no ready pod, so OCI closes the connection.";
    } else if (!is_passed
               && backends_in(state.desired.wanted, site_.ours.naming.default_set()).empty()) {
      told_.status = bad_gateway;
      told_.verdict = "It is for the fallback proxy, which has no ready pod, so OCI answers 502.";
    } else if (!apply_policies(told_, policies_, request_, "the fallback proxy")) {
      answer_admitted(winner, state.placed.tables.at(request_.port));
    }
    if (winner == nullptr)
      return;
    const auto& route = state.placed.routes.at(winner->route->meta.key);
    const auto why = route.proxied_rules.find(winner->rule_index);
    if (why == route.proxied_rules.end())
      return;
    if (why->second->what != cause::port_passed_through)
      told_.why_there += ". The rule is the proxy's: " + describe(*why->second);
    if (site_.observed && !is_loaded(route, *site_.supply->proxy->loaded))
      told_.notes.emplace_back("Not every pod of the fallback proxy is known to have loaded the "
                               "route, so for now it may answer otherwise.");
  }

  void answer_admitted(const table_entry* winner, const route_table& table) {
    const bool has_auth = std::ranges::any_of(policies_, [](auto& each) { return !!each->auth; });
    if (winner != nullptr && bypasses_a_rule(request_, *winner, table))
      refuse_path(told_, "past a rule that is closed, redirects or has a policy");
    else if (winner != nullptr && winner->could_bypass_by_host && may_be_for_another_host(request_))
      refuse_host(told_);
    else if (winner != nullptr && has_auth && read_path(request_.path).has_parent_segment)
      refuse_path(told_, "elsewhere than its authoriser thinks");
    else
      answer_by_proxy(told_, winner, request_, *site_.supply);
  }

  void note_transition(const placement& placed) {
    if (placed.stage == fallback_stage::turning_off)
      told_.notes.emplace_back("The fallback proxy is being turned off. This holds once it is.");
    if (placed.stage != fallback_stage::turning_on)
      return;
    const auto& why_unusable = placed.why_proxy_is_off;
    told_.notes.push_back(why_unusable.empty()
                              ? "The fallback proxy is being turned on. This holds until it is."
                              : "The fallback proxy stays off: " + why_unusable + ".");
  }

  /// The most specific that is served, of any Gateway on the load balancer. Empty if there is none.
  served_listener listener_for(const http_request& request, const placement& placed) const {
    served_listener best;
    for (const auto& owner : *site_.serving)
      for (const auto& listener : owner.intent->listeners)
        if (takes(listener, request, placed) && rejection_of(listener, owner, placed) == nullptr
            && (best.spec == nullptr
                || specificity(listener.hostname) > specificity(best.spec->hostname)))
          best = {&owner, &listener};
    return best;
  }

  /// Why a listener of ours that the request is meant for is not served.
  std::optional<std::string> rejection_for_host(const placement& placed, bool is_port_open) const {
    for (const auto& listener : listeners())
      if (listener.port == request_.port
          && (!is_port_open || takes_host(listener.hostname, request_)))
        if (const auto* const why = rejection_of(listener, gateway_, placed))
          return why->message;
    return std::nullopt;
  }

  /// Other Gateways may share the port.
  std::vector<const table_entry*> own_entries_in(const route_table& table) const {
    std::vector<const table_entry*> own;
    for (const auto& entry : table)
      if (contains(listeners(), listen_point{request_.port, entry.listener_hostname},
                   &listener::point))
        own.push_back(&entry);
    return own;
  }

  void reach(const table_entry& winner, const oci_listener& met, const desired_state& desired) {
    const auto* const group = winner.backends();
    if (group == nullptr) {
      told_.status = bad_gateway;
      told_.verdict = fmt::format(
          "{} matches, but fails closed, so OCI answers 502: {}.", told_.describe_winner(),
          describe(winner.suspension() != nullptr ? winner.suspension()->why
                                                  : winner.rule().why_closed));
      return;
    }
    const auto set = site_.ours.naming.backend_set(*group);
    const auto& backends = desired.wanted.backend_sets.at(set).backends;
    for (const auto& [target, weight, is_left_out] : group->members)
      if (!is_left_out)
        told_.backends.push_back({target, weight, set, count_in(backends, target)});
    told_.header_edits = met.rules.header_edits;
    told_.status = backends.empty() ? bad_gateway : 0;
    told_.verdict = fmt::format("{} sends it to {}{}.", told_.describe_winner(),
                                told_.describe_backends(), group->tls ? ", over TLS" : "");
    if (backends.empty())
      told_.notes.emplace_back("The Service has no ready endpoint. Until it has, OCI answers 502.");
    else if (!desired.remarks.at(set).empty())
      told_.notes.push_back("OCI serves it, but " + desired.remarks.at(set) + ".");
  }

  std::size_t count_in(const std::set<oci::backend>& backends, const service_port& target) const {
    const auto found = destinations_of(target, *site_.supply).value_or(destinations{});
    return static_cast<std::size_t>(std::ranges::count_if(
        found.backends, [&](const auto& each) { return has_endpoint(backends, each); }));
  }

  void note_what_oci_holds(const desired_state& desired) {
    const auto name = site_.ours.naming.for_port(request_.port);
    if (!site_.observed)
      told_.notes.emplace_back(
          "This replica has not read OCI, so this is what the cluster asks for. "
          "The leader knows what OCI holds.");
    else if (!has_listeners_of(desired)
             || rules_in(site_.observed->config, name) != rules_in(desired.wanted, name))
      told_.notes.emplace_back(
          "OCI does not hold all of this port's rules yet, so for now it may answer otherwise.");
  }

  bool has_listeners_of(const desired_state& desired) const {
    const auto on_port = [&](const oci::configuration& config) {
      return filtered(oci_listeners_in(config, site_.ours.naming),
                      [&](const auto& each) { return each.first.port == request_.port; });
    };
    return on_port(desired.wanted) == on_port(site_.observed->config);
  }

  const snapshot& site_;
  const gateway_input& gateway_;
  const http_request& sent_;
  /// As whoever chooses its rule reads it.
  http_request request_;
  explanation told_;
  /// Those that the request meets, once its rule is known.
  policy_list policies_;
};

} // namespace

explanation trace_request(const http_request& request, const gateway_input& gateway,
                          const snapshot& site) {
  return explainer{site, gateway, request}.tell();
}

} // namespace troupe::rules
