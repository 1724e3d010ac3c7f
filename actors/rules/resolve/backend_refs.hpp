#pragma once

// Where a backendRef leads, whoever is to send to it.

#include "actors/rules/resolve/backend_tls.hpp"
#include "messages/kinds/routes.hpp"

namespace troupe::rules {

inline const std::string bad_policy = "InvalidBackendTLSPolicy";

/// The BackendTLSPolicies that name a route's Services.
struct backend_security {
  tls_policies policies;
  /// Each by policy. Null or absent for one that is not valid there.
  std::map<object_key, shared<backend_trust>> trust;
  std::map<object_key, proxy_trust> trust_for_proxy;
};

reference reference_to(const route& subject, const backend_ref& ref);

struct backend_port {
  service_port target;
  /// Null if, and only if, the reference is broken.
  const service::port* port = nullptr;
  std::optional<rejection> broken;
  governance governed;

  /// For when the policy that governs it is of no use.
  rejection policy_is_bad() const;
  rejection cannot_speak(const std::string& why) const;
};

backend_port follow(const route& subject, const backend_ref& ref, const referents& found,
                    const tls_policies& policies);

/// Its appProtocol says that it speaks only TLS.
bool expects_tls(const service::port& port);

} // namespace troupe::rules
