#pragma once

// The Load Balancer API's paths and bodies.

#include "adapters/json/reader.hpp"
#include "adapters/json/writer.hpp"
#include "messages/oci/backend_health.hpp"
#include "messages/oci/load_balancer.hpp"
#include "messages/oci/write.hpp"

namespace troupe::oci {

struct api_call {
  std::string method;
  /// Below the API's version.
  std::vector<std::string> path;
  std::string body;
};

/// Only the call that is really sent has a certificate's private key, or the secret of a listener's
/// mark.
enum class secrets : std::uint8_t { withheld, included };

api_call to_call(const new_load_balancer& wanted, secrets keys = secrets::withheld);
api_call to_call(const std::string& load_balancer_id, const write& change,
                 secrets keys = secrets::withheld);

/// A CA bundle's name must be unique in its compartment, so it ends with part of its load
/// balancer's id.
std::string bundle_suffix_for(const std::string& load_balancer_id);
/// All that the Certificates service takes to create it, but the compartment.
json::object fields_in_service(const std::string& load_balancer_id, const certificate& bundle);

/// The children, laid out as in a GET of the load balancer. Certificates have only their names.
/// The collections that are `given` stand in for those of `config`.
json::object encode(configuration config,
                    const std::map<std::string_view, json::object>& given = {});

/// The decoders keep only what Troupe sets, or must know about, so that the defaults that OCI fills
/// in never look like drift.
load_balancer decode_load_balancer(json::view source);
/// For any service. A state that is new to us counts as one to wait out.
lifecycle decode_lifecycle(const std::string& state);

work_request decode_work_request(json::view source);
/// The result's id is empty if the address is ephemeral.
reserved_ip decode_reserved_ip(json::view source);
std::set<std::string> decode_subnet_blocks(json::view source);
health_summary decode_health_of_sets(json::view source);
health_summary decode_health_of_backends(json::view source);

// -- What the Network Load Balancer API has in common with this one -------------------------------

json::object common_fields_of(const new_load_balancer& wanted);
load_balancer decode_common_fields(json::view source);

/// Adds those of a backend's fields that can change, which the two APIs name differently.
using backend_encoder = json::object (*)(json::object fields, const backend& each);

/// These calls have a path that starts below the load balancer.
api_call child_call(write::verb action, const std::string& collection, const std::string& name,
                    json::object fields);
/// For a write with a `lone_backend`.
api_call backend_call(const write& change, backend_encoder add_settings);
api_call relative_call(const write& change, secrets keys = secrets::withheld);

json::object endpoint_of(const backend& each);
json::value encode_health_check(const health_check& health);
health_check decode_health_check(json::view source);

/// Adds one kind of children to the call that creates their load balancer, if there are any.
template <class Child>
void add_first_children(json::object& body, const by_name<Child>& children, auto encode_child) {
  json::object encoded;
  for (const auto& [name, child] : children)
    encoded.add(name, encode_child(child));
  body.add_if(!children.empty(), Child::traits.collection, encoded);
}

template <class Child>
by_name<Child> decode_children(json::view children, Child (*decode)(json::view)) {
  by_name<Child> decoded;
  for (const auto& [name, child] : children.members()) {
    decoded[name] = decode(child);
    decoded[name].name = name;
  }
  return decoded;
}

} // namespace troupe::oci
