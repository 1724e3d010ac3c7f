#include "actors/rules/observed/fallback_stage.hpp"

#include <algorithm>

namespace troupe::rules {

bool has_proxy_set(const oci::configuration& observed, const names& naming) {
  return find_or_empty(observed.backend_sets, naming.default_set()).tls.has_value();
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
