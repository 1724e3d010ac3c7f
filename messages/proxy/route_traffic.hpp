#pragma once

// What the fallback proxy has lately seen of one route. Any pod may read it from the status port,
// so it holds no client's address, host or path: the request id leads to those, in the access log.

#include "messages/base/time.hpp"
#include "messages/route/backends.hpp"

namespace troupe {

/// A route, by a kind whose name it owns.
struct route_name {
  std::string kind;
  object_key key;

  auto operator<=>(const route_name&) const = default;
};

struct failed_request {
  /// A timestamp, so these sort as text.
  std::string time;
  std::string request_id;
  /// The proxy's pod, whose log has the request.
  std::string proxy;
  int status = 0;
  std::size_t rule = 0;
  std::string rule_name;
  /// These three are empty as far as the proxy had not chosen.
  std::string service;
  std::string pod;
  std::string endpoint;
  std::int64_t total_ms = 0;
  std::string why;
};

struct endpoint_health {
  static constexpr std::size_t most_named = 10;

  std::size_t healthy = 0;
  std::size_t unhealthy = 0;
  /// Some of the unhealthy ones, by their pods' names or else by address.
  std::set<std::string> failing;
};

struct route_traffic {
  static constexpr std::chrono::seconds window = 60s;
  static constexpr std::size_t most_failures = 10;

  /// Within the window.
  std::int64_t requests = 0;
  std::int64_t errors = 0;
  std::map<service_port, endpoint_health> backends;
  /// The newest first.
  std::vector<failed_request> failures;
};

} // namespace troupe
