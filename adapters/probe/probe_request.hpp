#pragma once

#include "messages/kinds/gateway_config.hpp"

namespace troupe::probe {

struct probe_request {
  /// The class or Gateway whose settings these are. They must have a compartment and subnets.
  std::string site_name;
  gateway_settings settings;
  std::string image;
  /// Asked once the user has been told what will be made.
  std::function<bool()> is_approved;
};

} // namespace troupe::probe
