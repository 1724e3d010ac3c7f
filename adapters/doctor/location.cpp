#include "adapters/doctor/location.hpp"

namespace troupe::doctor {
namespace {

std::set<std::string> as_set(const std::optional<std::vector<std::string>>& ids) {
  return ids ? std::set(ids->begin(), ids->end()) : std::set<std::string>{};
}

} // namespace

location location_of(oci_reader& cloud, const site& place) {
  const auto id = place.load_balancer_id();
  if (const auto found = id.empty() ? failure{} : cloud.load_balancer(id))
    return {found->compartment_id, found->subnet_ids,
            found->config.groups.value_or(oci::security_groups{}).ids, found->is_private, *found};
  const auto& settings = place.settings;
  return {settings.compartment_id.value_or(""), as_set(settings.subnet_ids),
          as_set(settings.security_group_ids), settings.is_private.value_or(false)};
}

} // namespace troupe::doctor
