#include "adapters/oci/network_wire.hpp"

#include <algorithm>

namespace troupe::oci::network {
namespace {

json::object with_settings(json::object fields, const backend& each) {
  return fields.add("weight", each.weight)
      .add("isDrain", each.drain)
      .add("isOffline", each.offline)
      .add("isBackup", each.backup);
}

/// A PUT keeps what it leaves out, or may, so each field that Troupe relies on is always sent.
json::object fields_of(const backend_set& set) {
  const auto encode_backend = [](const backend& each) -> json::value {
    return network::with_settings(endpoint_of(each), each);
  };
  return json::object{}
      .add("policy", set.policy)
      // OCI's default keeps the client's address, which it can do only for instances.
      .add("isPreserveSource", false)
      .add("isFailOpen", set.fails_open)
      .add("backends", json::array(set.backends, encode_backend))
      .add("healthChecker", encode_health_check(set.health));
}

json::object fields_of(const listener& listener) {
  const auto standard = idle_timeouts::defaults_for(balancer::network, listener.protocol);
  const auto [connections, flows] = listener.idle;
  return json::object{}
      .add_if(standard.connections > 0, "tcpIdleTimeout",
              connections > 0 ? connections : standard.connections)
      .add_if(standard.flows > 0, "udpIdleTimeout", flows > 0 ? flows : standard.flows)
      .add("isPpv2Enabled", listener.proxy_protocol == 2)
      .add("port", listener.port)
      .add("protocol", listener.protocol)
      .add("defaultBackendSetName", listener.default_backend_set);
}

template <class Child>
json::object encode_children(const by_name<Child>& children) {
  json::object encoded;
  for (const auto& [name, child] : children)
    encoded.add(name, fields_of(child).add("name", name));
  return encoded;
}

backend_set decode_set(json::view source) {
  backend_set set{.policy = source["policy"].text(),
                  .health = decode_health_check(source["healthChecker"]),
                  .has_other_settings = source["isPreserveSource"].boolean(),
                  .fails_open = source["isFailOpen"].boolean()};
  for (const auto& each : source["backends"].items())
    set.backends.insert({each["ipAddress"].text(), each["port"].integer(),
                         each["weight"].integer(1), each["isDrain"].boolean(),
                         each["isOffline"].boolean(), each["isBackup"].boolean()});
  return set;
}

listener decode_listener(json::view source) {
  const idle_timeouts idle{source["tcpIdleTimeout"].integer(), source["udpIdleTimeout"].integer()};
  return {.port = source["port"].integer(),
          .default_backend_set = source["defaultBackendSetName"].text(),
          .protocol = source["protocol"].text(),
          .idle =
              idle.less(idle_timeouts::defaults_for(balancer::network, source["protocol"].text())),
          .proxy_protocol = source["isPpv2Enabled"].boolean() ? 2 : 0};
}

} // namespace

api_call to_call(const new_load_balancer& wanted) {
  auto body = common_fields_of(wanted).add("subnetId", wanted.subnet_ids.at(0));
  add_first_children(body, wanted.children.listeners, [](const listener& each) {
    return network::fields_of(each).add("name", each.name);
  });
  add_first_children(body, wanted.children.backend_sets,
                     [](const backend_set& each) { return network::fields_of(each); });
  return {"POST", {"networkLoadBalancers"}, body.str()};
}

api_call to_call(const std::string& load_balancer_id, const write& change) {
  api_call call;
  if (change.lone_backend)
    call = backend_call(change, network::with_settings);
  else if (const auto* set = std::get_if<backend_set>(&change.part))
    call = child_call(change.action, "backendSets", set->name, fields_of(*set));
  else if (const auto* listener = std::get_if<oci::listener>(&change.part))
    call = child_call(change.action, "listeners", listener->name, fields_of(*listener));
  else
    call = relative_call(change);
  call.path.insert(call.path.begin(), {"networkLoadBalancers", load_balancer_id});
  return call;
}

json::object encode(const configuration& config) {
  return oci::encode({}, {{listener::traits.collection, encode_children(config.listeners)},
                          {backend_set::traits.collection, encode_children(config.backend_sets)}});
}

load_balancer decode_load_balancer(json::view source) {
  auto found = decode_common_fields(source);
  // A public one has a private address too, which is not where its clients are meant to go.
  if (const auto public_ones =
          std::ranges::count_if(source["ipAddresses"].items(),
                                [](json::view each) { return each["isPublic"].boolean(); }))
    found.addresses.resize(static_cast<std::size_t>(public_ones));
  found.config.listeners = decode_children(source["listeners"], decode_listener);
  found.config.backend_sets = decode_children(source["backendSets"], decode_set);
  return found;
}

work_request decode_work_request(json::view source) {
  work_request request{source["id"].text()};
  for (const auto& each : source["resources"].items())
    if (const auto id = each["identifier"].text(); balancer_of(id) == balancer::network)
      request.load_balancer_id = id;
  const auto state = source["status"].text();
  if (state == "SUCCEEDED") {
    request.state = work_request::progress::succeeded;
  } else if (state == "FAILED" || state == "CANCELED") {
    request.state = work_request::progress::failed;
    request.error_code = state;
  }
  return request;
}

} // namespace troupe::oci::network
