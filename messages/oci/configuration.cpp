#include "messages/oci/configuration.hpp"

#include "messages/base/collections.hpp"

namespace troupe::oci {

std::string name_in_service(const std::string& bundle_name) {
  return bundle_name + ".service";
}

bool is_in_service(const std::string& name) {
  return name.ends_with(name_in_service({}));
}

std::set<std::string> tls_settings::certificate_names() const {
  auto names = filtered(authority_ids, is_in_service);
  if (!certificate_name.empty())
    names.insert(certificate_name);
  return names;
}

bool listener_rules::has_header_limit() const {
  return raises_header_limit || std::ranges::any_of(by_hand, [](const std::string& rule) {
           return rule.find("\"HTTP_HEADER\"") != std::string::npos;
         });
}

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

int idle_timeouts::seconds_for(std::string_view protocol) const {
  return connections > 0 ? connections
                         : defaults_for(balancer::load_balancer, protocol).connections;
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
