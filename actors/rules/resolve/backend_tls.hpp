#pragma once

// What BackendTLSPolicies mean for Services, and what each policy is told.

#include "actors/rules/core/conditions.hpp"
#include "actors/rules/resolve/service_policies.hpp"
#include "messages/kinds/backend_tls_policy.hpp"
#include "messages/route/backends.hpp"

namespace troupe::rules {

using tls_policies = std::vector<shared<backend_tls_policy>>;

/// The oldest that names the port; or else the whole Service; or else a port that the Service
/// lacks, since a typing error must not leave traffic in the clear.
struct governance {
  /// The policy, or null if the port is to be reached in plaintext.
  shared<backend_tls_policy> policy;
  bool misses_its_port = false;
};

/// `policies` may include those for other Services.
governance governance_of(const service& subject, const service::port& port,
                         const tls_policies& policies);

std::vector<reference> references_of(const backend_tls_policy& policy);

struct resolved_policy {
  /// What OCI is to trust. It is unset if, and only if, OCI has to reject the policy.
  std::optional<backend_trust> trust;
  std::optional<rejection> rejected;
  std::optional<rejection> broken_reference;
  std::optional<proxy_trust> trust_for_proxy;
};

resolved_policy resolve(const backend_tls_policy& policy, const referents& found);

std::vector<parent_status> status_of(const backend_tls_policy& policy,
                                     const resolved_policy& resolved, const policy_context& around,
                                     const entry_filter& is_ours, const observation& seen);

} // namespace troupe::rules
