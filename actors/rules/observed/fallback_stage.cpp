#include "actors/rules/observed/fallback_stage.hpp"

#include <algorithm>

namespace troupe::rules {

bool has_proxy_set(const oci::configuration& observed, const names& naming) {
  const auto default_set = observed.backend_sets.find(naming.default_set());
  return default_set != observed.backend_sets.end() && default_set->second.tls;
}

fallback_stage stage_of(bool is_wanted, const std::optional<proxy_supply>& proxy,
                        health_state proxy_health, const oci::configuration& observed,
                        const names& naming) {
  if (!is_wanted || !proxy || naming.is_for_network())
    return has_proxy_set(observed, naming) ? fallback_stage::turning_off : fallback_stage::off;
  if (has_proxy_set(observed, naming)) {
    const bool is_on_trial = observed.backend_sets.at(naming.default_set()).health == trial_check;
    return is_on_trial && proxy_health != health_state::healthy ? fallback_stage::turning_on
                                                                : fallback_stage::on;
  }
  const bool has_nothing_to_lose = std::ranges::none_of(
      observed.listeners, [&](const auto& each) { return naming.is_ours(each.first); });
  return has_nothing_to_lose && !proxy->authority.empty() && proxy->why_unusable.empty()
             ? fallback_stage::on
             : fallback_stage::turning_on;
}

} // namespace troupe::rules
