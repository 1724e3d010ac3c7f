#include "messages/oci/write.hpp"

namespace troupe::oci {

std::string target_of(const backend_set& part) {
  return "backend set " + part.name;
}

std::string target_of(const routing_policy& part) {
  return "routing policy " + part.name;
}

std::string target_of(const listener& part) {
  return "listener " + part.name;
}

std::string target_of(const certificate& part) {
  return "certificate " + part.name;
}

std::string target_of(const virtual_hostname& part) {
  return "hostname " + part.name;
}

std::string target_of(const rule_set& part) {
  return "rule set " + part.name;
}

std::string target_of(const bandwidth& /*part*/) {
  return "the shape";
}

std::string target_of(const security_groups& /*part*/) {
  return "the network security groups";
}

std::string target_of(const free_form_tags& /*part*/) {
  return "the tags";
}

std::string target_of(const whole_load_balancer& /*part*/) {
  return "the load balancer";
}

std::string target_of(const write& change) {
  return std::visit([](const auto& part) { return target_of(part); }, change.part);
}

const char* name_of(write::verb action) {
  constexpr std::array verbs{"create", "update", "delete"};
  return verbs.at(static_cast<std::size_t>(action));
}

std::string to_string(const write& change) {
  return name_of(change.action) + (" " + target_of(change));
}

} // namespace troupe::oci
