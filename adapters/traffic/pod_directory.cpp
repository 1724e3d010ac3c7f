#include "adapters/traffic/pod_directory.hpp"

#include "messages/base/differences.hpp"

namespace troupe::traffic {

void pod_directory::follow(const proxy_plan& plan, const std::vector<object_key>& changed,
                           instant now) {
  static const string_map none;
  services_.follow(plan.services, changed, now);
  for (const auto& key : changed) {
    const auto& report = find_or_empty(plan.services, key);
    if (!report)
      continue;
    auto& pods = *services_.find(key);
    const auto earlier = std::exchange(pods.last_report, report);
    const auto& names = report->pod_names;
    pods.by_address.follow(names, differing_keys(earlier ? earlier->pod_names : none, names), now);
    for (const auto& [address, name] : names)
      *pods.by_address.find(address) = name;
  }
}

std::string pod_directory::name_of(const object_key& service, const std::string& address) const {
  const auto* pods = services_.find(service);
  const auto* name = pods != nullptr ? pods->by_address.find(address) : nullptr;
  return name != nullptr ? *name : "";
}

} // namespace troupe::traffic
