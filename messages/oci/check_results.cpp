#include "messages/oci/check_results.hpp"

#include <algorithm>

namespace troupe {

health_state check_results::of(const std::set<oci::backend>& backends) const {
  if (std::ranges::any_of(backends, [&](const auto& each) {
        return !each.drain && !each.offline && passing->contains({each.address, each.port});
      }))
    return health_state::healthy;
  const auto active = active_backends(backends);
  return !active.empty() && std::ranges::includes(failing, active) ? health_state::unhealthy
                                                                   : health_state::unchecked;
}

std::set<oci::backend> active_backends(const std::set<oci::backend>& backends) {
  std::set<oci::backend> active;
  for (const auto& each : backends)
    if (!each.drain && !each.offline)
      active.insert({each.address, each.port});
  return active;
}

} // namespace troupe
