#include "adapters/oci/wire.hpp"

#include "adapters/oci/listener_wire.hpp"
#include "messages/proxy/listener_header.hpp"

#include <algorithm>

namespace troupe::oci {
namespace {

constexpr std::string_view application_cookie = "sessionPersistenceConfiguration";
constexpr std::string_view own_cookie = "lbCookieSessionPersistenceConfiguration";

// -- Writing --------------------------------------------------------------------------------------

json::object fields_of(const cookie_persistence& cookie) {
  auto fields = json::object{}
                    .add("cookieName", cookie.name)
                    .add("disableFallback", cookie.disables_fallback);
  if (cookie.is_applications)
    return fields;
  return fields.add_unless_empty("domain", cookie.domain)
      .add("path", cookie.path)
      .add_if(cookie.max_age_seconds > 0, "maxAgeInSeconds", cookie.max_age_seconds)
      .add("isSecure", cookie.is_secure)
      .add("isHttpOnly", cookie.is_http_only);
}

json::object with_settings(json::object fields, const backend& each) {
  return fields.add("weight", each.weight)
      .add("drain", each.drain)
      .add("offline", each.offline)
      .add("backup", each.backup);
}

json::object fields_of(const backend_set& set) {
  const auto encode_backend = [](const backend& each) -> json::value {
    return with_settings(endpoint_of(each), each);
  };
  json::object fields;
  if (const auto& cookie = set.cookie)
    fields.add(cookie->is_applications ? application_cookie : own_cookie, fields_of(*cookie));
  return fields.add("policy", set.policy)
      .add("backends", json::array(set.backends, encode_backend))
      .add_if(set.tls.has_value(), "sslConfiguration", encode_tls(set.tls))
      .add("healthChecker", encode_health_check(set.health));
}

json::object fields_of(const routing_policy& policy) {
  const auto encode_rule = [](const routing_rule& rule) -> json::value {
    const std::array actions{json::object{}
                                 .add("name", "FORWARD_TO_BACKENDSET")
                                 .add("backendSetName", rule.backend_set)};
    return json::object{}
        .add("name", rule.name)
        .add("condition", rule.condition)
        .add("actions", json::array(actions));
  };
  return json::object{}
      .add("conditionLanguageVersion", "V1")
      .add("rules", json::array(policy.rules, encode_rule));
}

/// OCI demands the timeout beside any other setting.
json::object encode_connections(const listener& listener) {
  return json::object{}
      .add("idleTimeout", listener.idle.seconds_for(listener.protocol))
      .add_if(listener.proxy_protocol > 0, "backendTcpProxyProtocolVersion",
              listener.proxy_protocol);
}

json::object fields_of(const listener& listener) {
  return json::object{}
      .add("port", listener.port)
      .add("protocol", listener.protocol)
      .add("defaultBackendSetName", listener.default_backend_set)
      .add_unless_empty("routingPolicyName", listener.routing_policy)
      .add_if(listener.tls.has_value(), "sslConfiguration", encode_tls(listener.tls))
      .add_if(listener.idle.connections > 0 || listener.proxy_protocol > 0,
              "connectionConfiguration", encode_connections(listener))
      .add_if(!listener.hostnames.empty(), "hostnameNames", json::array(listener.hostnames))
      .add_if(!listener.rule_sets.empty(), "ruleSetNames", json::array(listener.rule_sets));
}

json::object fields_of(const certificate& bundle) {
  return json::object{}.add("certificateName", bundle.name);
}

json::object contents_of(const certificate& bundle, secrets keys) {
  return fields_of(bundle)
      .add_unless_empty("publicCertificate", bundle.chain)
      .add_if(!bundle.private_key.reveal().empty(), "privateKey",
              keys == secrets::included ? bundle.private_key.reveal() : "(withheld)")
      .add_unless_empty("caCertificate", bundle.authorities);
}

json::object fields_of(const virtual_hostname& host) {
  return json::object{}.add("hostname", host.hostname);
}

json::object fields_of(const rule_set& set) {
  return json::object{}.add("items", encode_rules(set.rules));
}

json::object with_shape(json::object fields, const bandwidth& shape) {
  return fields.add("shapeName", "flexible")
      .add("shapeDetails", json::object{}
                               .add("minimumBandwidthInMbps", shape.minimum_mbps)
                               .add("maximumBandwidthInMbps", shape.maximum_mbps));
}

template <class Child>
json::object encode_children(const by_name<Child>& children) {
  json::object encoded;
  for (const auto& [name, child] : children)
    encoded.add(name, fields_of(child).add_if(!std::same_as<Child, certificate>, "name", name));
  return encoded;
}

health_summary decode_health_summary(json::view source, const std::string& member) {
  const auto names = [&](const std::string& state) {
    return source[state + "State" + member + "Names"].text_set();
  };
  return {names("warning"), names("critical"), names("unknown"),
          static_cast<std::size_t>(source["total" + member + "Count"].integer())};
}

rule_set redacted(rule_set set) {
  for (const auto& edit : std::exchange(set.rules.header_edits, {}))
    set.rules.header_edits.insert(troupe::redacted(edit));
  return set;
}

/// Makes the call for each kind of part, with a path that starts below the load balancer.
struct call_maker {
  write::verb action;
  secrets keys;

  template <is_child Child>
  api_call operator()(const Child& child) const {
    return for_child(child);
  }

  api_call operator()(const rule_set& part) const {
    return for_child(keys == secrets::included ? part : redacted(part));
  }

  api_call operator()(const whole_load_balancer& /*part*/) const { return {"DELETE", {}, {}}; }

  api_call operator()(const certificate& part) const {
    if (action == write::verb::remove)
      return for_child(part);
    return {"POST", {"certificates"}, contents_of(part, keys).str()};
  }

  api_call operator()(const bandwidth& part) const {
    return {"PUT", {"updateShape"}, with_shape({}, part).str()};
  }

  api_call operator()(const security_groups& part) const {
    return {"PUT",
            {"networkSecurityGroups"},
            json::object{}.add("networkSecurityGroupIds", json::array(part.ids)).str()};
  }

  api_call operator()(const ip_mode& part) const {
    return {"PUT", {}, json::object{}.add("ipMode", part.has_ipv6 ? "IPV6" : "IPV4").str()};
  }

  api_call operator()(const delete_protection& part) const {
    return {"PUT", {}, json::object{}.add("isDeleteProtectionEnabled", part.is_on).str()};
  }

  api_call operator()(const free_form_tags& part) const {
    return {"PUT", {}, json::object{}.add("freeformTags", part.values).str()};
  }

  template <class Child>
  api_call for_child(const Child& child) const {
    return child_call(action, std::string{Child::traits.collection}, child.name, fields_of(child));
  }
};

// -- Reading --------------------------------------------------------------------------------------

std::optional<cookie_persistence> decode_cookie(json::view set) {
  if (const auto source = set[application_cookie])
    return cookie_persistence{source["cookieName"].text(), source["disableFallback"].boolean(),
                              true};
  return set[own_cookie].maybe([](json::view source) {
    return cookie_persistence{source["cookieName"].text(),
                              source["disableFallback"].boolean(),
                              false,
                              source["domain"].text(),
                              source["path"].text("/"),
                              source["maxAgeInSeconds"].integer(),
                              source["isSecure"].boolean(),
                              source["isHttpOnly"].boolean()};
  });
}

template <class Child>
Child decode_child(json::view source);

template <>
backend_set decode_child(json::view source) {
  backend_set set{.policy = source["policy"].text(),
                  .health = decode_health_check(source["healthChecker"]),
                  .tls = decode_tls(source["sslConfiguration"]),
                  .cookie = decode_cookie(source)};
  for (const auto& each : source["backends"].items())
    set.backends.insert({each["ipAddress"].text(), each["port"].integer(),
                         each["weight"].integer(1), each["drain"].boolean(),
                         each["offline"].boolean(), each["backup"].boolean()});
  return set;
}

template <>
routing_policy decode_child(json::view source) {
  return {.rules = source["rules"].each([](json::view rule) {
    const auto actions = rule["actions"].items();
    return routing_rule{rule["name"].text(), rule["condition"].text(),
                        actions.empty() ? "" : actions.front()["backendSetName"].text()};
  })};
}

template <>
listener decode_child(json::view source) {
  const idle_timeouts idle{source["connectionConfiguration"]["idleTimeout"].integer()};
  return {.port = source["port"].integer(),
          .default_backend_set = source["defaultBackendSetName"].text(),
          .routing_policy = source["routingPolicyName"].text(),
          .protocol = source["protocol"].text(),
          .has_other_settings = !source["pathRouteSetName"].text().empty(),
          .tls = decode_tls(source["sslConfiguration"]),
          .hostnames = source["hostnameNames"].text_set(),
          .rule_sets = source["ruleSetNames"].text_set(),
          .idle = idle.less(
              idle_timeouts::defaults_for(balancer::load_balancer, source["protocol"].text())),
          .proxy_protocol =
              source["connectionConfiguration"]["backendTcpProxyProtocolVersion"].integer()};
}

template <>
certificate decode_child(json::view source) {
  return {.chain = source["publicCertificate"].text(),
          .authorities = source["caCertificate"].text()};
}

template <>
virtual_hostname decode_child(json::view source) {
  return {.hostname = source["hostname"].text()};
}

template <>
rule_set decode_child(json::view source) {
  return {.rules = decode_rules(source["items"])};
}

std::vector<std::string> decode_addresses(json::view list) {
  auto items = list.items();
  std::ranges::stable_partition(items, [](json::view each) { return each["isPublic"].boolean(); });
  return map_to_vector(items, [](json::view each) { return each["ipAddress"].text(); });
}

} // namespace

api_call to_call(const new_load_balancer& wanted, secrets keys) {
  const auto& children = wanted.children;
  auto body = with_shape(common_fields_of(wanted), wanted.shape)
                  .add("subnetIds", json::array(wanted.subnet_ids))
                  .add_if(wanted.has_ipv6, "ipMode", "IPV6");
  const auto unnamed = [](const auto& child) { return fields_of(child); };
  add_first_children(body, children.listeners, unnamed);
  add_first_children(body, children.backend_sets, unnamed);
  add_first_children(body, children.rule_sets, [&](const rule_set& set) {
    return fields_of(keys == secrets::included ? set : redacted(set));
  });
  add_first_children(body, children.hostnames,
                     [](const auto& host) { return fields_of(host).add("name", host.name); });
  add_first_children(body, children.certificates,
                     [&](const auto& bundle) { return contents_of(bundle, keys); });
  return {"POST", {"loadBalancers"}, body.str()};
}

api_call to_call(const std::string& load_balancer_id, const write& change, secrets keys) {
  if (const auto* bundle = std::get_if<certificate>(&change.part);
      bundle != nullptr && is_in_service(bundle->name))
    return change.action == write::verb::remove
               ? api_call{"DELETE", {"caBundles", bundle->name}, {}}
               : api_call{
                     "POST", {"caBundles"}, fields_in_service(load_balancer_id, *bundle).str()};
  auto call =
      change.lone_backend ? backend_call(change, with_settings) : relative_call(change, keys);
  call.path.insert(call.path.begin(), {"loadBalancers", load_balancer_id});
  return call;
}

std::string bundle_suffix_for(const std::string& load_balancer_id) {
  constexpr std::size_t length = 24;
  return "."
         + load_balancer_id.substr(load_balancer_id.size()
                                   - std::min(length, load_balancer_id.size()));
}

json::object fields_in_service(const std::string& load_balancer_id, const certificate& bundle) {
  return json::object{}
      .add("name", bundle.name + bundle_suffix_for(load_balancer_id))
      .add("description", "Made by Troupe for " + load_balancer_id)
      .add("caBundlePem", bundle.authorities);
}

json::object encode(configuration config, const std::map<std::string_view, json::object>& given) {
  for (auto& [name, set] : config.rule_sets)
    set = redacted(std::move(set));
  json::object encoded;
  for_each_child_kind([&]<class Child>(children_member<Child> children) {
    const auto collection = Child::traits.collection;
    encoded.add(collection, given.contains(collection) ? given.at(collection)
                                                       : encode_children(config.*children));
  });
  return encoded;
}

load_balancer decode_load_balancer(json::view source) {
  auto found = decode_common_fields(source);
  auto& config = found.config;
  for_each_child_kind([&]<class Child>(children_member<Child> children) {
    config.*children = decode_children(source[Child::traits.collection], decode_child<Child>);
  });
  if (source["ipMode"].text() == "IPV6")
    config.addressing = {true};
  if (source["isDeleteProtectionEnabled"].boolean())
    config.protection = {true};
  config.shape = source["shapeDetails"].maybe([](json::view shape) {
    return bandwidth{shape["minimumBandwidthInMbps"].integer(),
                     shape["maximumBandwidthInMbps"].integer()};
  });
  return found;
}

std::set<std::string> decode_subnet_blocks(json::view source) {
  auto blocks = source["ipv4CidrBlocks"].text_set();
  blocks.insert(source["cidrBlock"].text());
  blocks.erase("");
  return blocks;
}

health_summary decode_health_of_sets(json::view source) {
  return decode_health_summary(source, "BackendSet");
}

health_summary decode_health_of_backends(json::view source) {
  return decode_health_summary(source, "Backend");
}

reserved_ip decode_reserved_ip(json::view source) {
  return {source["lifetime"].text() == "RESERVED" ? source["id"].text() : "",
          !source["assignedEntityId"].text().empty() || source["ipState"].text() == "ASSIGNED"};
}

work_request decode_work_request(json::view source) {
  work_request request{source["id"].text(), source["loadBalancerId"].text()};
  const auto state = source["lifecycleState"].text();
  if (state == "SUCCEEDED")
    request.state = work_request::progress::succeeded;
  if (state != "FAILED")
    return request;
  request.state = work_request::progress::failed;
  const auto details = source["errorDetails"].items();
  request.error_code = details.empty() ? "FAILED" : details.front()["errorCode"].text();
  request.error_message = (details.empty() ? source : details.front())["message"].text();
  return request;
}

lifecycle decode_lifecycle(const std::string& state) {
  static const std::map<std::string, lifecycle> states{
      {"ACTIVE", lifecycle::active},        {"AVAILABLE", lifecycle::active},
      {"INACTIVE", lifecycle::active},      {"UPDATING", lifecycle::updating},
      {"FAILED", lifecycle::failed},        {"DELETING", lifecycle::deleting},
      {"TERMINATING", lifecycle::deleting}, {"DELETED", lifecycle::deleted},
      {"TERMINATED", lifecycle::deleted}};
  return find_or(states, state, lifecycle::creating);
}

json::object common_fields_of(const new_load_balancer& wanted) {
  const auto by_id = [](const std::string& id) -> json::value {
    return json::object{}.add("id", id);
  };
  return json::object{}
      .add("displayName", wanted.display_name)
      .add("compartmentId", wanted.compartment_id)
      // Always sent, since the two services have opposite defaults.
      .add("isPrivate", wanted.is_private)
      .add_if(!wanted.groups.ids.empty(), "networkSecurityGroupIds", json::array(wanted.groups.ids))
      .add_if(!wanted.reserved_ip_ids.empty(), "reservedIps",
              json::array(wanted.reserved_ip_ids, by_id))
      .add("freeformTags", wanted.tags)
      .add_unless_empty("definedTags", wanted.defined_tags);
}

load_balancer decode_common_fields(json::view source) {
  load_balancer found{
      .id = source["id"].text(),
      .state = decode_lifecycle(source["lifecycleState"].text()),
      .tags = source["freeformTags"].text_map(),
      .addresses = decode_addresses(source["ipAddresses"]),
      .config = {.groups = security_groups{source["networkSecurityGroupIds"].text_set()}},
      .display_name = source["displayName"].text(),
      .subnet_ids = source["subnetIds"].text_set(),
      .is_private = source["isPrivate"].boolean(),
      .compartment_id = source["compartmentId"].text()};
  if (const auto subnet = source["subnetId"])
    found.subnet_ids = {subnet.text()};
  for (const auto& address : source["ipAddresses"].items())
    if (const auto reserved = address["reservedIp"]["id"])
      found.reserved_ip_ids.insert(reserved.text());
  return found;
}

api_call child_call(write::verb action, const std::string& collection, const std::string& name,
                    json::object fields) {
  if (action == write::verb::create)
    return {"POST", {collection}, fields.add("name", name).str()};
  if (action == write::verb::update)
    return {"PUT", {collection, name}, fields.str()};
  return {"DELETE", {collection, name}, {}};
}

json::object endpoint_of(const backend& each) {
  return json::object{}.add("ipAddress", each.address).add("port", each.port);
}

api_call backend_call(const write& change, backend_encoder add_settings) {
  const auto& [action, each] = change.lone_backend.value();
  std::vector<std::string> path{"backendSets", std::get<backend_set>(change.part).name, "backends"};
  if (action == write::verb::create)
    return {"POST", path, add_settings(endpoint_of(each), each).str()};
  path.push_back(fmt::format("{}:{}", each.address, each.port));
  return action == write::verb::update ? api_call{"PUT", path, add_settings({}, each).str()}
                                       : api_call{"DELETE", path, {}};
}

api_call relative_call(const write& change, secrets keys) {
  return std::visit(call_maker{change.action, keys}, change.part);
}

json::value encode_health_check(const health_check& health) {
  return json::object{}
      .add("protocol", health.protocol)
      .add("port", health.port)
      .add("intervalInMillis", health.interval_ms)
      .add("timeoutInMillis", health.timeout_ms)
      .add("retries", health.retries)
      .add_unless_empty("urlPath", health.path)
      .add_if(health.expected_status != 0, "returnCode", health.expected_status)
      .add_if(health.is_plaintext, "isForcePlainText", true);
}

health_check decode_health_check(json::view source) {
  const health_check standard;
  health_check check{source["protocol"].text(), source["port"].integer(),
                     source["intervalInMillis"].integer(standard.interval_ms),
                     source["timeoutInMillis"].integer(standard.timeout_ms),
                     source["retries"].integer(standard.retries)};
  // OCI fills these in for other protocols too, where they mean nothing.
  if (check.protocol == "HTTP") {
    check.path = source["urlPath"].text("/");
    check.expected_status = source["returnCode"].integer(200);
    check.is_plaintext = source["isForcePlainText"].boolean();
  }
  return check;
}

} // namespace troupe::oci
