#include "actors/rules/backend_tls.hpp"

#include "actors/rules/rank.hpp"
#include "actors/rules/tls_options.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

using target = backend_tls_policy::target;

/// The API server's limit.
constexpr std::size_t most_ancestors = 16;

template <class Predicate>
shared<backend_tls_policy> oldest_with(const tls_policies& policies, Predicate is_meant) {
  shared<backend_tls_policy> oldest;
  for (const auto& each : policies)
    if (std::ranges::any_of(each->targets, is_meant)
        && (!oldest || is_senior(each->meta, oldest->meta)))
      oldest = each;
  return oldest;
}

shared<backend_tls_policy> oldest_for(const tls_policies& policies, const target& wanted) {
  return oldest_with(policies, [&](const target& each) { return each == wanted; });
}

bool misses(const target& aim, const service& subject) {
  return aim.service == subject.meta.key && !aim.section_name.empty()
         && std::ranges::count(subject.ports, aim.section_name, &service::port::name) == 0;
}

std::optional<rejection> why_not_accepted(const backend_tls_policy& policy,
                                          const policy_findings& findings) {
  for (const auto& aim : policy.targets) {
    const auto name = "Service " + to_string(aim.service);
    const auto* const subject = find_in(findings.found.services, aim.service);
    if (subject == nullptr)
      return rejection{"TargetNotFound", name + " does not exist"};
    if (misses(aim, *subject))
      return rejection{"TargetNotFound", name + " has no port named " + aim.section_name};
    if (const auto winner = oldest_for(findings.rivals, aim);
        winner && winner->meta.key != policy.meta.key)
      return rejection{"Conflicted",
                       "the older policy " + winner->meta.key.name + " applies to " + name};
  }
  return findings.resolved.refusal;
}

} // namespace

governance governance_of(const service& subject, const service::port& port,
                         const tls_policies& policies) {
  for (const auto& section_name : {port.name, std::string{}})
    if (auto policy = oldest_for(policies, {subject.meta.key, section_name}))
      return {std::move(policy)};
  return {oldest_with(policies, [&](const target& aim) { return misses(aim, subject); }), true};
}

std::vector<reference> references_of(const backend_tls_policy& policy) {
  std::vector<reference> refs;
  refs.reserve(policy.authorities.size());
  for (const auto& each : policy.authorities)
    refs.push_back({backend_tls_policy::type.name, policy.meta.key.ns, each});
  return refs;
}

resolved_policy resolve(const backend_tls_policy& policy, const referents& found) {
  auto authorities = gather_authorities(references_of(policy), found, "InvalidKind");
  const auto settings = read_policy_options(policy.options);
  resolved_policy resolved{.broken_reference = authorities.broken_reference};
  if (!policy.unsupported_fields.empty())
    resolved.refusal = {"Invalid", policy.unsupported_fields.front() + " is not supported"};
  else if (authorities.pem.empty())
    resolved.refusal = {"NoValidCACertificate", "none of caCertificateRefs is valid"};
  else if (!settings)
    resolved.refusal = {"Invalid", "spec." + settings.error().message};
  else
    resolved.trust = {std::move(authorities.pem), *settings};
  return resolved;
}

std::vector<parent_status> status_of(const backend_tls_policy& policy,
                                     const policy_findings& findings, const entry_filter& is_ours,
                                     const observation& seen) {
  const auto others = std::ranges::count_if(policy.status, std::not_fn(is_ours));
  std::vector<parent_status> ancestors;
  for (const auto& [key, controller_name] : findings.gateways)
    if (ancestors.size() + static_cast<std::size_t>(others) < most_ancestors)
      ancestors.push_back({{.key = key}, controller_name});

  const auto refusal = why_not_accepted(policy, findings);
  return with_entries_for(
      policy.status, ancestors, is_ours, [&](std::size_t /*index*/, parent_status& entry) {
        condition_editor conditions{entry.conditions, seen};
        conditions.judge("Accepted", refusal,
                         "OCI checks each backend's chain, and not its hostname");
        conditions.judge("ResolvedRefs", findings.resolved.broken_reference,
                         "all references are resolved");
      });
}

} // namespace troupe::rules
