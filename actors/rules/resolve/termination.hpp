#pragma once

// What an HTTPS or TLS listener's `tls` means, given the Secrets and ConfigMaps that it names.

#include "actors/rules/core/references.hpp"
#include "messages/boards/gateway_intent.hpp"

namespace troupe::rules {

/// The references to a listener's certificates, and to the authorities for its clients.
std::vector<reference> references_of(const listener& listener, const gateway& parent);

std::vector<reference> authority_references(const listener& listener, const gateway& parent);
/// The listener lets in only clients with a valid certificate.
bool validates_clients(const listener& listener, const gateway& parent);
/// It asks for a certificate, and lets in a client that has no valid one too.
bool admits_any_client(const listener& listener, const gateway& parent);

struct resolved_termination {
  /// How the listener ends TLS. It is unset if the listener cannot be served.
  std::optional<termination> tls_termination;
  std::optional<rejection> rejected;
  std::optional<rejection> broken_reference;
  /// What is of no effect.
  std::string remark;
};

/// OCI presents one certificate for each host. So the first serves the listener's hostname, and
/// each further one serves those of its names that the ones before it lack.
resolved_termination resolve_termination(const listener& listener, const gateway& parent,
                                         const referents& found, wall_time now);

/// These two are for a Gateway that has a `client_certificate`.
reference client_certificate_reference(const gateway& parent);

/// A Secret that is of no use gives a certificate with no keys, so that the last good one is kept.
/// One that the Gateway may not use gives none.
std::pair<std::optional<host_certificate>, std::optional<rejection>>
resolve_client_certificate(const gateway& parent, const referents& found, wall_time now);

/// Why the fallback proxy cannot be given the keys, if it cannot.
std::optional<std::string> why_not_for_proxy(const key_pair& keys);

} // namespace troupe::rules
