#pragma once

#include "messages/base/object.hpp"

namespace troupe {

/// The record that leader election competes for.
struct lease : object {
  static constexpr kind type{"Lease", "coordination.k8s.io/v1", "leases"};

  std::string holder;
  std::chrono::seconds lasts{};
  std::string acquired_at;
  std::string renewed_at;
  int transitions = 0;
  /// The holder cannot watch, and will give way to a replica that can.
  bool seeks_successor = false;
  bool has_successor = false;
};

} // namespace troupe
