#include "adapters/traffic/pod_directory.hpp"

namespace troupe::traffic {

void pod_directory::follow(const proxy_plan& plan, instant now) {
  services_.follow(plan.services, now);
  for (const auto& [key, report] : plan.services) {
    auto& pods = *services_.find(key);
    if (std::exchange(pods.last_report, report) == report)
      continue;
    pods.by_address.follow(report->pod_names, now);
    for (const auto& [address, name] : report->pod_names)
      *pods.by_address.find(address) = name;
  }
}

std::string pod_directory::name_of(const object_key& service, const std::string& address) const {
  const auto* pods = services_.find(service);
  const auto* name = pods != nullptr ? pods->by_address.find(address) : nullptr;
  return name != nullptr ? *name : "";
}

} // namespace troupe::traffic
