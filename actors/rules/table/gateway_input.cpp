#include "actors/rules/table/gateway_input.hpp"

#include "actors/rules/core/age.hpp"

namespace troupe::rules {

void sort_gateways_by_age(std::vector<gateway_input>& gateways) {
  sort_by_age(gateways, [](const gateway_input& each) -> auto& { return each.intent->source; });
}

traffic_settings deciding_settings(std::vector<gateway_input> gateways) {
  sort_gateways_by_age(gateways);
  return gateways.empty() ? traffic_settings{.uses_fallback = false}
                          : gateways.front().intent->traffic;
}

oci::limits limits_for(std::vector<gateway_input> serving, oci::limits standard) {
  sort_gateways_by_age(serving);
  for (const auto& [key, limit, description] : oci::limit_keys) {
    for (const auto& gateway : serving) {
      const auto& given = gateway.intent->traffic.limits;
      if (!given || !given->contains(std::string{key}))
        continue;
      const auto value = static_cast<std::size_t>(given->at(std::string{key}));
      standard.*limit = &gateway == &serving.front() ? value : std::max(value, standard.*limit);
      break;
    }
  }
  return standard;
}

} // namespace troupe::rules
