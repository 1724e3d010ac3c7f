#pragma once

// What the health checks of OCI, and of the fallback proxy, have found.

#include "messages/base/copy_on_write.hpp"
#include "messages/oci/configuration.hpp"

namespace troupe {

/// Of several things that must all work, the greatest state counts.
enum class health_state : std::uint8_t { healthy, unchecked, unhealthy };

/// Each backend here has only an address and a port.
struct check_results {
  copy_on_write<std::set<oci::backend>> passing;
  std::set<oci::backend> failing;
  /// OCI has left its backends unchecked for longer than it should take to report.
  bool is_overdue = false;
  /// OCI's API keeps failing to answer, so these are old, or empty.
  bool is_unanswered = false;

  /// Healthy if any of them passes, and unhealthy if there are some and they all fail.
  health_state of(const std::set<oci::backend>& backends) const;

  bool operator==(const check_results&) const = default;
};

/// The backends that get new requests, with only their addresses and ports.
std::set<oci::backend> active_backends(const std::set<oci::backend>& backends);

} // namespace troupe
