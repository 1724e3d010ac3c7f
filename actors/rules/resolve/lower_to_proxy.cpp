#include "actors/rules/resolve/lower_to_proxy.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/resolve/proxy_checks.hpp"
#include "actors/rules/resolve/route_size.hpp"
#include "messages/base/collections.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

bool speaks_http2(const resolved_backend& backend, const route_traits& traits) {
  return !traits.is_stream()
         && (traits.is_grpc() || backend.app_protocol == "kubernetes.io/h2c"
             || backend.app_protocol == "grpc");
}

bool is_only_for_oci(const resolved_backend& backend) {
  return backend.trust && !backend.trust_for_proxy;
}

void add_proxy_backends(proxy_rule& proxied, const resolved_rule& rule, lowered_route& route) {
  for (const auto& backend : rule.backends) {
    auto destination = upstream_of(backend, rule.owner->traits(), route);
    if (is_only_for_oci(backend))
      proxied.why_oci_only =
          reason{cause::tls_policy_beyond_proxy, {to_string(*backend.tls_policy)}};
    if (backend.spec->weight > 0)
      proxied.backends.push_back(
          {std::move(destination), backend.spec->weight, backend.spec->filters});
  }
}

/// A mirror that cannot be reached is left out, and the rule is served without it.
void add_mirrors(proxy_rule& proxied, const resolved_rule& rule, lowered_route& route) {
  for (std::size_t index = 0; const auto& mirror : mirrors_in(rule.spec().filters)) {
    const auto& backend = rule.mirrors.at(index++);
    auto destination = upstream_of(backend, rule.owner->traits(), route);
    if (is_only_for_oci(backend))
      route.note_broken(backend.bad_policy());
    if (destination && mirror.share.numerator > 0)
      proxied.mirrors.push_back({std::move(*destination), mirror.share});
  }
}

/// Each rule has a cookie of its own. One with a name keeps it when the rules are put in another
/// order.
std::optional<session_persistence> session_of(const resolved_rule& rule) {
  constexpr std::size_t digest_length = 12;
  auto session = rule.spec().session.copy();
  if (!session || !session->name.empty())
    return session;
  const auto& name = rule.spec().name;
  session->name = "troupe-session-"
                  + digest(fmt::format("{} {} {}", rule.owner->route_kind().name,
                                       to_string(rule.owner->meta.key),
                                       name.empty() ? fmt::format("#{}", rule.index) : name),
                           digest_length);
  return session;
}

/// For a route that is too large, these replace the matches that OCI can test, which may be large
/// too.
std::vector<route_match> further_matches_of(const lowered_rule& lowered, const resolved_rule& rule,
                                            const measured_route& measured) {
  std::vector<route_match> further;
  for (const auto& match : rule.matches)
    if (measured.fitting.contains(&match)
        && (contains(lowered.dropped_matches, match) ? !check_for_proxy(match, measured.patterns)
                                                     : measured.excess.has_value()))
      further.push_back(match);
  return further;
}

/// OCI can test no pattern, so only the further matches have any.
void add_automata(proxy_rule& proxied, const compiled_patterns& patterns) {
  for (const auto& match : proxied.further_matches)
    for (const auto& pattern : patterns_in(match))
      proxied.automata[pattern] = patterns.at(pattern).table;
}

std::optional<reason> why_proxy_refuses(const resolved_rule& rule, const measured_route& measured) {
  if (measured.excess)
    return measured.excess;
  const auto why = check_for_proxy(rule.spec(), measured.patterns);
  return why ? std::optional{rule.locate(*why)} : std::nullopt;
}

void add_proxy_rule(lowered_rule& lowered, const resolved_rule& rule,
                    const measured_route& measured, lowered_route& route) {
  proxy_rule proxied{.filters = rule.spec().filters,
                     .timeout_ms = rule.spec().timeout_ms,
                     .has_deadline = rule.spec().has_deadline,
                     .retry = rule.spec().retry,
                     .session = session_of(rule)};
  add_proxy_backends(proxied, rule, route);
  add_mirrors(proxied, rule, route);

  const auto is_lost = [](const proxy_backend& each) { return !each.destination; };
  if (const auto why = why_proxy_refuses(rule, measured)) {
    route.unsupported.push_back(*why);
    proxied = {};
    lowered.why_inexact = measured.excess.value_or(reason{cause::rule_rejected});
  } else if (!proxied.why_oci_only && std::ranges::any_of(proxied.backends, is_lost)) {
    route.lost_traffic = {cause::share_gets_500, {std::to_string(rule.index)}};
  }
  for (const auto& backend : rule.backends)
    proxied.named_services.insert(backend.target.service);
  proxied.further_matches = further_matches_of(lowered, rule, measured);
  const auto& owed = measured.excess ? rule.matches : lowered.dropped_matches;
  route.has_untested_match |= proxied.further_matches.size() < owed.size();
  add_automata(proxied, measured.patterns);
  lowered.proxied = std::move(proxied);
}

/// A stream's rule has only backends.
void add_stream_rule(lowered_rule& lowered, const resolved_rule& rule, lowered_route& route) {
  proxy_rule proxied;
  add_proxy_backends(proxied, rule, route);
  const auto is_lost = [](const proxy_backend& each) { return !each.destination; };
  if (!proxied.why_oci_only && std::ranges::any_of(proxied.backends, is_lost))
    route.lost_traffic = {std::ranges::all_of(proxied.backends, is_lost) ? cause::stream_dropped
                                                                         : cause::share_is_refused};
  lowered.proxied = std::move(proxied);
}

} // namespace

std::optional<upstream> upstream_of(const resolved_backend& backend, const route_traits& traits,
                                    lowered_route& route) {
  if (backend.broken)
    route.note_broken(backend.broken);
  else if (!backend.tls_policy && backend.expects_tls() && !traits.is_stream())
    route.note_broken(backend.unspoken_protocol("no BackendTLSPolicy"));
  else if (!backend.tls_policy || backend.trust_for_proxy)
    return upstream{.target = backend.target,
                    .speaks_http2 = speaks_http2(backend, traits),
                    .tls = backend.trust_for_proxy,
                    .is_stream = traits.is_stream(),
                    .is_external = backend.is_external,
                    .proxy_protocol = backend.proxy_protocol()};
  else if (!backend.trust)
    route.note_broken(backend.bad_policy());
  return std::nullopt;
}

lowered_route lower_to_proxy(const std::vector<resolved_rule>& rules, const lowered_route& on_oci) {
  if (rules.empty() || rules.front().owner->traits().is_udp())
    return on_oci;
  if (rules.front().owner->traits().is_stream()) {
    lowered_route route{on_oci.rules, on_oci.unsupported};
    if (route.unsupported.empty())
      add_stream_rule(route.rules.front(), rules.front(), route);
    return route;
  }
  lowered_route route{on_oci.rules};
  const auto measured = measure(rules);
  for (const auto& rule : rules)
    add_proxy_rule(route.rules[rule.index], rule, measured, route);
  return route;
}

} // namespace troupe::rules
