#pragma once

// Who may use the console.

#include "adapters/http/server.hpp"

namespace troupe::console {

struct access_rules {
  bool listens_on_loopback = true;
  /// Read for each request, so that the token can be rotated. If empty, none is asked for.
  std::string token_file;
};

/// Fails if the address needs a token, or the file holds none.
result<access_rules> access_rules_for(const std::string& address, const std::string& token_file);

/// The answer that turns the request away, if it is to be.
std::optional<http::response> check_access(const access_rules& rules,
                                           const http::incoming_request& request, bool needs_token);

} // namespace troupe::console
