#pragma once

#include <set>
#include <string>
#include <string_view>

namespace troupe::oci {

/// One backend of one set.
struct backend_id {
  std::string backend_set;
  std::string address;
  int port = 0;

  auto operator<=>(const backend_id&) const = default;
};

/// The others are WARNING, CRITICAL and UNKNOWN.
inline constexpr std::string_view healthy = "OK";

/// The backends of a set, each as `address:port`, that are not OK. Or else the same for the sets of
/// a load balancer, by name.
struct health_summary {
  std::set<std::string> warning;
  std::set<std::string> critical;
  std::set<std::string> unknown;
  /// How many there are in all, with those that are OK.
  std::size_t total = 0;
};

} // namespace troupe::oci
