#pragma once

// The Load Balancer API's paths and bodies.

#include "adapters/json/reader.hpp"
#include "adapters/json/writer.hpp"
#include "messages/cloud_model.hpp"

namespace troupe::oci {

struct api_call {
  std::string method;
  /// Below the API's version.
  std::vector<std::string> path;
  std::string body;
};

api_call to_call(const new_load_balancer& wanted);
/// Only the call that is really sent has a certificate's private key.
enum class secrets : std::uint8_t { withheld, included };

api_call to_call(const std::string& load_balancer_id, const write& change,
                 secrets keys = secrets::withheld);

/// The children, laid out as in a GET of the load balancer. Certificates have only their names.
json::object encode(const configuration& config);

/// These keep only what Troupe sets, or must know about, so that the defaults that OCI fills in
/// never look like drift.
load_balancer decode_load_balancer(json::view source);
work_request decode_work_request(json::view source);
/// Its id is empty if the address is ephemeral.
reserved_ip decode_reserved_ip(json::view source);

} // namespace troupe::oci
