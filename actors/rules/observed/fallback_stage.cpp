#include "actors/rules/observed/fallback_stage.hpp"

#include <algorithm>

namespace troupe::rules {

bool is_armed(const oci::configuration& observed, const names& naming) {
  const auto default_set = observed.backend_sets.find(naming.default_set());
  return default_set != observed.backend_sets.end() && default_set->second.tls;
}

fallback_stage stage_of(bool is_wanted, const std::optional<proxy_supply>& proxy,
                        health_state proxy_health, const oci::configuration& observed,
                        const names& naming) {
  if (!is_wanted || !proxy || naming.is_for_network())
    return is_armed(observed, naming) ? fallback_stage::disarming : fallback_stage::off;
  if (is_armed(observed, naming)) {
    const bool is_on_trial = observed.backend_sets.at(naming.default_set()).health == trial_check;
    return is_on_trial && proxy_health != health_state::healthy ? fallback_stage::arming
                                                                : fallback_stage::on;
  }
  const bool has_nothing_to_lose = std::ranges::none_of(
      observed.listeners, [&](const auto& each) { return naming.is_ours(each.first); });
  return has_nothing_to_lose && !proxy->authority.empty() && proxy->obstacle.empty()
             ? fallback_stage::on
             : fallback_stage::arming;
}

} // namespace troupe::rules
