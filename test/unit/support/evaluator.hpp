#pragma once

// OCI's routing policy language, read from its documentation and not from the code that writes it.

#include "messages/oci/configuration.hpp"

namespace troupe::testing {

struct web_request {
  std::string path = "/";
  /// Names are in lower case. Host is one of them.
  string_map headers;
  string_map query;
  std::string method = "GET";
};

std::string describe(int port, const web_request& request);

/// In lower case, and without its port.
std::string host_of(const web_request& request);

std::string lower_case(std::string text);

/// Throws if the condition does not parse, has a group of over five, or nests groups twice.
bool holds(const std::string& condition, const web_request& request);

/// What becomes of a request: its host picks a listener, whose rule set acts before the policy.
struct treatment {
  /// The chain that the client is shown. Empty without TLS.
  std::string certificate;
  std::optional<redirect> redirection;
  /// These two are empty if it is redirected.
  std::set<header_edit> header_edits;
  std::string backend_set;
};

/// Throws if nothing listens, or if redirects with different targets both match.
treatment treatment_of(const oci::configuration& config, int port, const web_request& request);

/// The set of the first rule that matches, or else the listener's default.
std::string set_serving(const oci::configuration& config, int port, const web_request& request);

} // namespace troupe::testing
