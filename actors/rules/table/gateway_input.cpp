#include "actors/rules/table/gateway_input.hpp"

#include "actors/rules/core/age.hpp"

namespace troupe::rules {

void sort_gateways_by_age(std::vector<gateway_input>& gateways) {
  sort_by_age(gateways, [](const gateway_input& each) -> auto& { return each.intent->source; });
}

std::vector<shared<gateway_intent>> intents_by_age(const std::vector<gateway_input>& gateways) {
  auto intents = map_to_vector(gateways, &gateway_input::intent);
  sort_by_age(intents, [](const auto& each) -> auto& { return each->source; });
  return intents;
}

std::vector<shared<route_report>> reports_dropped(const std::vector<gateway_input>& before,
                                                  const std::vector<gateway_input>& after) {
  std::vector<const route_report*> kept;
  for (const auto& gateway : after)
    append(kept, map_to_vector(gateway.routes, [](const auto& each) { return each.get(); }));
  std::ranges::sort(kept);
  std::vector<shared<route_report>> dropped;
  for (const auto& gateway : before)
    for (const auto& each : gateway.routes)
      if (!std::ranges::binary_search(kept, each.get()))
        dropped.push_back(each);
  return dropped;
}

traffic_settings deciding_settings(const std::vector<gateway_input>& gateways) {
  return gateways.empty() ? traffic_settings{.uses_fallback = false}
                          : intents_by_age(gateways).front()->traffic;
}

oci::limits limits_for(const std::vector<gateway_input>& serving, oci::limits standard) {
  const auto intents = intents_by_age(serving);
  for (const auto& [key, limit, description] : oci::limit_keys) {
    for (const auto& intent : intents) {
      const auto& given = intent->traffic.limits;
      if (!given || !given->contains(std::string{key}))
        continue;
      const auto value = static_cast<std::size_t>(given->at(std::string{key}));
      standard.*limit = intent == intents.front() ? value : std::max(value, standard.*limit);
      break;
    }
  }
  return standard;
}

} // namespace troupe::rules
