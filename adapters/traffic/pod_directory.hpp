#pragma once

#include "adapters/traffic/lingering_map.hpp"
#include "messages/ports/proxy_engine.hpp"

namespace troupe::traffic {

/// The names of the Services' pods, and of those that have lately gone, since those are the ones
/// that requests fail on.
class pod_directory {
public:
  /// `changed` has the Services whose reports are not those of the last plan.
  void follow(const proxy_plan& plan, const std::vector<object_key>& changed, instant now);

  /// Empty if the endpoint is not known as a Pod.
  std::string name_of(const object_key& service, const std::string& address) const;

private:
  struct service_pods {
    shared<service_report> last_report;
    lingering_map<std::string, std::string> by_address;
  };

  lingering_map<object_key, service_pods> services_;
};

} // namespace troupe::traffic
