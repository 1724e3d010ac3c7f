#pragma once

// The Network Load Balancer API's paths and bodies, for the same model as the Load Balancer's.

#include "adapters/oci/wire.hpp"

namespace troupe::oci::network {

api_call to_call(const new_load_balancer& wanted);
api_call to_call(const std::string& load_balancer_id, const write& change);

json::object encode(const configuration& config);

load_balancer decode_load_balancer(json::view source);
/// Decodes a work request. Finding why one has failed takes another call.
work_request decode_work_request(json::view source);

} // namespace troupe::oci::network

namespace troupe::oci {

/// For showing, in the form of whichever service the load balancer belongs to.
inline json::object encode(const std::string& load_balancer_id, const configuration& config) {
  return balancer_of(load_balancer_id) == balancer::network ? network::encode(config)
                                                            : encode(config);
}

} // namespace troupe::oci
