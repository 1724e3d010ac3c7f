#include "actors/rules/resolve/backend_tls.hpp"

#include "actors/rules/resolve/tls_options.hpp"

#include <algorithm>

namespace troupe::rules {

governance governance_of(const service& subject, const service::port& port,
                         const tls_policies& policies) {
  if (auto policy = policy_for(subject, port, policies))
    return {std::move(policy)};
  return {oldest_with(policies, [&](const auto& named) { return misses(named, subject); }), true};
}

std::vector<reference> references_of(const backend_tls_policy& policy) {
  return map_to_vector(policy.authorities, [&](const auto& each) {
    return reference{backend_tls_policy::type.name, policy.meta.key.ns, each};
  });
}

namespace {

/// The proxy reads no Secret, cannot reach the Certificates service, and has none of OCI's ciphers.
std::optional<proxy_trust> trust_for_proxy(const backend_tls_policy& policy,
                                           const referents& found) {
  const auto refs = references_of(policy);
  if (std::ranges::any_of(refs, [](const reference& ref) { return names_a<secret>(ref.target); }))
    return std::nullopt;
  auto pem = gather_authorities(refs, found, "").pem;
  auto options = policy.options;
  const bool checks_hostname = options.emplace(acknowledging_option, "Disabled").second;
  const auto settings = read_policy_options(options);
  if (pem.empty() || !policy.unsupported_fields.empty() || !settings
      || !settings->authority_ids.empty() || settings->versions != default_tls_versions
      || settings->cipher_suite != default_cipher_suite(default_tls_versions))
    return std::nullopt;
  return proxy_trust{std::move(pem), checks_hostname ? policy.hostname : ""};
}

} // namespace

resolved_policy resolve(const backend_tls_policy& policy, const referents& found) {
  auto authorities = gather_authorities(references_of(policy), found, "InvalidKind");
  const auto settings = read_policy_options(policy.options);
  resolved_policy resolved{.broken_reference = authorities.broken_reference,
                           .trust_for_proxy = trust_for_proxy(policy, found)};
  if (!policy.unsupported_fields.empty())
    resolved.rejected = {"Invalid", policy.unsupported_fields.front() + " is not supported"};
  else if (authorities.pem.empty())
    resolved.rejected = {"NoValidCACertificate", "none of caCertificateRefs is valid"};
  else if (!settings)
    resolved.rejected = {"Invalid", "spec." + settings.error().message};
  else
    resolved.trust = {std::move(authorities.pem), *settings};
  return resolved;
}

std::vector<parent_status> status_of(const backend_tls_policy& policy,
                                     const resolved_policy& resolved, const policy_context& around,
                                     const entry_filter& is_ours, const observation& seen) {
  const auto detached = why_not_attached(policy, around);
  return ancestors_of(policy, around, is_ours, [&](parent_status& entry) {
    condition_editor conditions{entry.conditions, seen};
    if (!detached && resolved.rejected && resolved.trust_for_proxy
        && around.gateways_with_fallback.contains(entry.parent.key))
      conditions.set_true_unless("Accepted", std::nullopt,
                                 "the fallback proxy checks each backend's chain and hostname");
    else
      conditions.set_true_unless("Accepted", detached ? detached : resolved.rejected,
                                 "OCI checks each backend's chain, and not its hostname");
    conditions.set_true_unless("ResolvedRefs", resolved.broken_reference,
                               "all references are resolved");
  });
}

} // namespace troupe::rules
