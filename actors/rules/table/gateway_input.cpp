#include "actors/rules/table/gateway_input.hpp"

#include "actors/rules/core/age.hpp"
#include "messages/base/differences.hpp"

namespace troupe::rules {

void sort_gateways_by_age(std::vector<gateway_input>& gateways) {
  sort_by_age(gateways, [](const gateway_input& each) -> auto& { return each.intent->source; });
}

void share_latest_reports(std::vector<gateway_input>& gateways) {
  if (gateways.size() < 2)
    return;
  std::map<object_key, shared<route_report>, by_identity> latest;
  for (const auto& gateway : gateways)
    for (const auto& route : gateway.routes)
      if (auto& known = latest[route->meta.key]; !known || known->made.at < route->made.at)
        known = route;
  for (auto& gateway : gateways)
    for (auto& route : gateway.routes)
      route = latest.at(route->meta.key);
}

std::vector<shared<gateway_intent>> intents_by_age(const std::vector<gateway_input>& gateways) {
  auto intents = map_to_vector(gateways, &gateway_input::intent);
  sort_by_age(intents, [](const auto& each) -> auto& { return each->source; });
  return intents;
}

std::vector<shared<route_report>> reports_dropped(const std::vector<gateway_input>& before,
                                                  const std::vector<gateway_input>& after) {
  std::vector<shared<route_report>> dropped;
  for (const auto& gateway : before) {
    const auto* left = &gateway.routes;
    std::vector<shared<route_report>> unmatched;
    for (const auto& other : after) {
      unmatched = only_in(*left, other.routes);
      left = &unmatched;
    }
    append(dropped, *left);
  }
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
