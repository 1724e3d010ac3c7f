#pragma once

// Signature Version 4.

#include "adapters/http/message.hpp"

namespace troupe::aws {

struct access_key {
  std::string id;
  std::string secret;
  /// Only a temporary key has one.
  std::string session_token;
};

struct signing_scope {
  std::string service;
  std::string region;
  wall_time when = std::chrono::system_clock::now();
};

/// Signs a request that has no query and is not signed yet.
void sign(http::request& sent, const access_key& key, const signing_scope& scope);

} // namespace troupe::aws
