#pragma once

#include "adapters/http/url.hpp"
#include "adapters/system/system.hpp"

#include <optional>

namespace troupe::http {

/// Which HTTPS requests go through a proxy. Plain HTTP never does: Troupe uses it only for
/// addresses on the machine or its link.
struct proxy_rules {
  std::optional<url> proxy;
  /// The hosts to reach directly. Each is `*`, a domain with or without a leading dot, an address,
  /// or a CIDR range; a domain or an address may have a port.
  std::vector<std::string> exceptions;

  /// Reads `HTTPS_PROXY` and `NO_PROXY`, or their lower-case forms, as Go programs do.
  static result<proxy_rules> from(const environment& variables);
  static result<proxy_rules> through(const std::string& proxy_url);

  /// The proxy to use, or nothing to connect directly. Loopback is always direct.
  std::optional<url> proxy_for(const url& destination) const;
};

} // namespace troupe::http
