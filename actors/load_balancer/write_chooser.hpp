#pragma once

#include "actors/load_balancer/retained_sets.hpp"
#include "actors/load_balancer/write_scheduler.hpp"

namespace troupe {

/// The wanted sets and the followed ones that are out of date.
std::vector<oci::write> endpoint_writes(const rules::comparison& state,
                                        const retained_sets& retained,
                                        const rules::exclusions& excluded);

std::optional<rules::planned_write> unless_backed_off(const std::optional<oci::write>& change,
                                                      const rules::exclusions& excluded);

/// Says which write a load balancer gets next, and whether that should wait for the fallback proxy.
class write_chooser {
public:
  /// Starts or ends the wait for the proxy's checks. A write that began during it would give OCI
  /// unprotected Pods, or hold up the move away from them.
  void follow(const rules::placement& placed, instant now);

  /// When the wait for the proxy's checks ends, if there is one.
  std::optional<instant> waits_until(instant now) const;

  /// `structural` is the next of the writes that are neither of endpoints nor of `tags`.
  std::optional<rules::planned_write> choose(const rules::comparison& state,
                                             const retained_sets& retained,
                                             const rules::exclusions& excluded,
                                             std::optional<rules::planned_write> structural,
                                             const std::optional<oci::write>& tags);

private:
  write_scheduler scheduler_;
  std::optional<instant> proxy_checks_due_;
};

} // namespace troupe
