#include "actors/rules/fallback_stage.hpp"

#include "actors/rules/fronts.hpp"
#include "actors/rules/policy_merge.hpp"

#include <algorithm>

namespace troupe::rules {

fallback_stage stage_of(bool is_wanted, const std::optional<proxy_supply>& proxy,
                        const oci::configuration& observed, const names& naming) {
  // Only the proxy is reached over TLS through that set, and that stays while its pods are gone.
  const auto default_set = observed.backend_sets.find(naming.default_set());
  const bool is_armed = default_set != observed.backend_sets.end() && default_set->second.tls;
  if (!is_wanted || !proxy || naming.is_for_network())
    return is_armed ? fallback_stage::disarming : fallback_stage::off;
  const bool has_nothing_to_lose = std::ranges::none_of(
      observed.listeners, [&](const auto& each) { return naming.is_ours(each.first); });
  return is_armed || (has_nothing_to_lose && !proxy->authority.empty()) ? fallback_stage::on
                                                                        : fallback_stage::arming;
}

header_edit mark_for(const std::string& load_balancer_id, int port) {
  return {header_edit::side::request, listener_header, listener_mark(load_balancer_id, port)};
}

bool marks_all_requests(const oci::configuration& observed, const std::string& load_balancer_id,
                        const names& naming) {
  return std::ranges::all_of(observed.listeners, [&](const auto& each) {
    const oci::listener& door = each.second;
    // A GRPC listener has a default set of its own, but only until the proxy is on.
    const bool is_about_to = naming.is_ours(door.name) && door.protocol == oci::grpc_protocol;
    return !(is_about_to || leads_to(observed, door, naming.default_set()))
           || rules_of(door, observed).header_edits.contains(mark_for(load_balancer_id, door.port));
  });
}

} // namespace troupe::rules
