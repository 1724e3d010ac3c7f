#include "messages/oci/configuration.hpp"

namespace troupe::oci {

idle_timeouts idle_timeouts::defaults_for(balancer type, std::string_view protocol) {
  if (type == balancer::load_balancer)
    return {protocol == tcp_protocol ? 300 : 60};
  return {protocol == udp_protocol ? 0 : 360, protocol == tcp_protocol ? 0 : 120};
}

idle_timeouts idle_timeouts::less(const idle_timeouts& defaults) const {
  const auto unless_default = [](int seconds, int standard) {
    return seconds == standard || standard == 0 ? 0 : seconds;
  };
  return {unless_default(connections, defaults.connections), unless_default(flows, defaults.flows)};
}

std::size_t count_tests(std::string_view condition) {
  std::size_t count = 0;
  bool is_quoted = false;
  for (; !condition.empty(); condition.remove_prefix(1)) {
    if (condition.front() == '\'')
      is_quoted = !is_quoted;
    else if (!is_quoted && condition.starts_with("http.request."))
      ++count;
  }
  return count;
}

} // namespace troupe::oci
