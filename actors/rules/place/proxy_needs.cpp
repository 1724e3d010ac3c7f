#include "actors/rules/place/proxy_needs.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/place/oci_policies.hpp"
#include "actors/rules/table/policies.hpp"

namespace troupe::rules {

bool suits_proxy(const lowered_rule& rule) {
  return rule.proxied && !rule.proxied->why_oci_only;
}

/// While the proxy is down, a port that is being prepared leaves OCI the routes that it can take.
bool proxy_needs::needs_proxy_on(int port, const placed_route& route) const {
  if (placed_.is_preparing(port) && (!held_.facts.is_proxy_down() || route.awaited_port != 0))
    return true;
  return placed_.is_passed(port) || ports_.at(port).admits_any_client;
}

std::optional<reason> proxy_needs::why_never(const rule_candidate& rule) const {
  const auto& group = rule.rule().backends;
  if (std::ranges::any_of(rule.positions, [&](const position& at) {
        return needs_proxy_on(at.first, *rule.route);
      }))
    return reason{cause::port_passed_through};
  for (const auto& at : rule.positions)
    if (const auto beyond = policies_beyond_oci(*candidates_.slot_at(at).entry, at.first, placed_);
        !beyond.empty())
      return reason{cause::policy_needs_proxy, {beyond.front()->title()}};
  if (rule.rule().why_inexact)
    return *rule.rule().why_inexact;
  if (!group)
    return reason{cause::no_backend};
  const bool is_grpc = std::ranges::any_of(rule.positions, [&](const position& at) {
    return ports_.at(at.first).protocol == oci::grpc_protocol;
  });
  if (is_grpc && !group->tls)
    return reason{cause::grpc_to_plaintext};
  if (group->tls && !rule.route->client_certificates.empty())
    return reason{cause::client_certificate_shown};
  if (!suits_proxy(rule.rule()))
    return std::nullopt;
  if (auto why = why_answers_differ(rule))
    return why;
  return why_refused(rule);
}

/// OCI may answer otherwise than the proxy would, though it has all that the rule asks for.
std::optional<reason> proxy_needs::why_answers_differ(const rule_candidate& rule) const {
  for (const auto& match : rule.rule().matches)
    if (auto why = why_oci_may_differ(match))
      return reason{cause::match_beyond_oci, {}, {std::move(*why)}};
  if (candidates_.could_bypass(rule))
    return reason{cause::could_bypass_rule};
  return std::nullopt;
}

std::optional<reason> proxy_needs::why_refused(const rule_candidate& rule) const {
  if (held_.refused.empty())
    return std::nullopt;
  const auto& group = *rule.rule().backends;
  const auto& of_route = held_.refused.of_route(rule.route->tag);
  const auto& of_set = held_.refused.of(oci::backend_set{rule.set->name});
  const auto& of_bundle = held_.refused.of(
      oci::certificate{group.tls ? naming_.authority_bundle(group.tls->authorities) : ""});
  if (of_route.times > 0)
    return reason{cause::refused_by_oci, {of_route.words}};
  for (const auto* refused : {&of_set, &of_bundle})
    if (refused->is_final())
      return reason{cause::refused_by_oci, {refused->words}};
  return std::nullopt;
}

/// These backends may trust the header Client-Cert, which OCI would let a client send.
std::set<service_port> proxy_needs::ports_told_of_clients() const {
  const auto checks_clients = [&](const position& at) {
    const auto& plan = ports_.at(at.first);
    return plan.admits_any_client
           || (!plan.client_authorities.empty() && placed_.pass_throughs.contains(at.first));
  };
  std::set<service_port> told;
  for (const auto& rule : candidates_.rules)
    if (std::ranges::any_of(rule.positions, checks_clients))
      told.merge(ports_of(rule.rule()));
  return told;
}

std::set<service_port> proxy_needs::ports_told_of_users() const {
  std::set<service_port> told;
  for (const auto& table : placed_.tables | std::views::values)
    told.merge(rules::ports_told_of_users(table));
  return told;
}

/// OCI and the proxy would each keep a client on a pod of their own choosing.
std::set<service_port> proxy_needs::sticky_ports_on_proxy() const {
  std::set<service_port> proxied;
  if (held_.sticky_ports.empty())
    return proxied;
  for (const auto& rule : candidates_.rules)
    if (rule.route->proxied_rules.contains(rule.index) && rule.rule().proxied)
      for (const auto& each : rule.rule().proxied->backends)
        if (each.destination && held_.sticky_ports.contains(each.destination->target))
          proxied.insert(each.destination->target);
  return proxied;
}

} // namespace troupe::rules
