#include "messages/oci/configuration.hpp"

#include <array>

namespace troupe::oci {

idle_timeouts idle_timeouts::usual(balancer type, std::string_view protocol) {
  if (type == balancer::load_balancer)
    return {protocol == tcp_protocol ? 300 : 60};
  return {protocol == udp_protocol ? 0 : 360, protocol == tcp_protocol ? 0 : 120};
}

idle_timeouts idle_timeouts::less(const idle_timeouts& defaults) const {
  const auto unless_usual = [](int seconds, int usual) {
    return seconds == usual || usual == 0 ? 0 : seconds;
  };
  return {unless_usual(connections, defaults.connections), unless_usual(flows, defaults.flows)};
}

} // namespace troupe::oci
