#pragma once

#include "messages/oci/configuration.hpp"

namespace troupe::oci {

struct work_request {
  enum class progress : std::uint8_t { pending, succeeded, failed };

  std::string id;
  std::string load_balancer_id;
  progress state = progress::pending;
  std::string error_code;
  std::string error_message;
};

/// Stands for the load balancer itself in a write.
struct whole_load_balancer {
  bool operator==(const whole_load_balancer&) const = default;
};

/// One change, which is one work request.
struct write {
  enum class verb : std::uint8_t { create, update, remove };

  verb action = verb::update;
  std::variant<backend_set, routing_policy, listener, certificate, virtual_hostname, rule_set,
               bandwidth, security_groups, free_form_tags, whole_load_balancer>
      part;

  bool operator==(const write&) const = default;
};

/// Names what a write changes, such as "backend set troupe_default".
std::string target_of(const backend_set& part);
std::string target_of(const routing_policy& part);
std::string target_of(const listener& part);
std::string target_of(const certificate& part);
std::string target_of(const virtual_hostname& part);
std::string target_of(const rule_set& part);
std::string target_of(const bandwidth& part);
std::string target_of(const security_groups& part);
std::string target_of(const free_form_tags& part);
std::string target_of(const whole_load_balancer& part);
std::string target_of(const write& change);

const char* name_of(write::verb action);

/// Such as "create backend set troupe_default".
std::string to_string(const write& change);

} // namespace troupe::oci
