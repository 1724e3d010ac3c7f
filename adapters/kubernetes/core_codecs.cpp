#include "adapters/kubernetes/codec.hpp"
#include "adapters/system/base64.hpp"
#include "adapters/system/system.hpp"
#include "adapters/system/x509.hpp"
#include "messages/kinds/endpoint_slice.hpp"
#include "messages/kinds/lease.hpp"
#include "messages/kinds/namespace.hpp"
#include "messages/kinds/node.hpp"
#include "messages/kinds/pod.hpp"
#include "messages/kinds/resource_definition.hpp"
#include "messages/kinds/secret.hpp"
#include "messages/kinds/service.hpp"

#include <algorithm>
#include <charconv>

namespace troupe::kubernetes {
namespace {

void fill_lease(json::view source, lease& into) {
  const auto spec = source["spec"];
  into.holder = spec["holderIdentity"].text();
  into.lasts = std::chrono::seconds{spec["leaseDurationSeconds"].integer()};
  into.acquired_at = spec["acquireTime"].text();
  into.renewed_at = spec["renewTime"].text();
  into.transitions = spec["leaseTransitions"].integer();
  const auto successor = source["metadata"]["annotations"][successor_annotation].text();
  into.seeks_successor = !successor.empty();
  into.has_successor = successor == "found";
}

void fill_definition(json::view source, resource_definition& into) {
  if (into.meta.key.name.ends_with(".gateway.networking.k8s.io"))
    into.gateway_api_release =
        source["metadata"]["annotations"]["gateway.networking.k8s.io/bundle-version"].text(
            "unknown");
}

void fill_namespace(json::view source, cluster_namespace& into) {
  into.labels = source["metadata"]["labels"].text_map();
}

void fill_service(json::view source, service& into) {
  if (source["spec"]["type"].text() == "ExternalName")
    into.external_name = source["spec"]["externalName"].text();
  into.ports = source["spec"]["ports"].each([](json::view port) {
    const auto protocol = port["protocol"].text();
    return service::port{port["name"].text(), port["port"].integer(),
                         protocol.empty() ? "TCP" : protocol, port["appProtocol"].text(),
                         port["nodePort"].integer()};
  });
  const auto labels = source["metadata"]["labels"];
  into.is_fallback = labels["app.kubernetes.io/name"].text() == "troupe-fallback";
  into.publishes_unready_pods = source["spec"]["publishNotReadyAddresses"].boolean();
  into.keeps_traffic_on_node = source["spec"]["externalTrafficPolicy"].text() == "Local";
}

/// An endpoint's addresses are interchangeable, and one that does not say is ready.
endpoint_slice::endpoint decode_endpoint(json::view source, std::string address) {
  const auto conditions = source["conditions"];
  const bool is_ready = conditions["ready"].boolean(true);
  const bool is_terminating = conditions["terminating"].boolean();
  const auto target = source["targetRef"];
  return {std::move(address),
          is_ready,
          source["nodeName"].text(),
          is_terminating,
          conditions["serving"].boolean(is_ready),
          target["kind"].text() == "Pod" ? target["name"].text() : ""};
}

void fill_slice(json::view source, endpoint_slice& into) {
  into.service_name = source["metadata"]["labels"]["kubernetes.io/service-name"].text();
  into.is_ipv4 = source["addressType"].text() == "IPv4";
  for (const auto& port : source["ports"].items())
    if (port["port"])
      into.ports[port["name"].text()] = port["port"].integer();
  for (const auto& endpoint : source["endpoints"].items())
    if (const auto addresses = endpoint["addresses"].texts(); !addresses.empty())
      into.endpoints.push_back(decode_endpoint(endpoint, addresses.front()));
  into.endpoints.shrink_to_fit();
}

/// How long the command sleeps, if it is `sleep N`, alone or under a shell.
std::optional<duration> sleep_in(const std::vector<std::string>& command) {
  auto words = split(join(command, " "), " ");
  if (words.size() == 4 && words[1] == "-c")
    words.erase(words.begin(), words.begin() + 2);
  if (words.size() != 2 || !("/" + words[0]).ends_with("/sleep"))
    return std::nullopt;
  const std::string_view text = words[1];
  int seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  const std::string_view rest{end, text.end()};
  return error == std::errc{} && (rest.empty() || rest == "s" || rest.starts_with('.'))
             ? std::optional<duration>{seconds * 1s}
             : std::nullopt;
}

/// A hook that does not say how long it takes is trusted to take as long as it may.
duration stop_delay_of(json::view container, duration grace_period) {
  const auto hook = container["lifecycle"]["preStop"];
  if (!hook)
    return 0s;
  const auto asked = hook["sleep"]
                         ? std::optional<duration>{hook["sleep"]["seconds"].integer() * 1s}
                         : sleep_in(hook["exec"]["command"].texts());
  return std::min(asked.value_or(grace_period), grace_period);
}

void fill_stop_delays(json::view spec, pod& into) {
  const duration grace_period = spec["terminationGracePeriodSeconds"].integer(30) * 1s;
  for (const auto& container : spec["containers"].items()) {
    const auto delay = stop_delay_of(container, grace_period);
    into.stop_delay = std::max(into.stop_delay, delay);
    for (const auto& port : container["ports"].items())
      into.stop_delays[port["containerPort"].integer()] = delay;
  }
}

void fill_pod(json::view source, pod& into) {
  const auto gates = source["spec"]["readinessGates"].each(
      [](json::view each) { return each["conditionType"].text(); });
  into.is_gated = contains(gates, readiness_gate);
  if (!into.is_gated)
    return;
  fill_stop_delays(source["spec"], into);
  std::map<std::string, condition> by_type;
  for (auto& each : decode_conditions(source["status"]["conditions"]))
    by_type.emplace(each.type, each);
  into.has_ready_containers = by_type["ContainersReady"].status == truth::yes;
  into.has_other_gate_closed = std::ranges::any_of(gates, [&](const std::string& gate) {
    return gate != readiness_gate && by_type[gate].status != truth::yes;
  });
  into.ready = by_type["Ready"];
  into.gate = by_type[readiness_gate];
}

json::value encode_pod_status(const pod& subject) {
  return json::object{}.add("conditions", encode_conditions({subject.gate}));
}

void fill_node(json::view source, cluster_node& into) {
  into.is_excluded = static_cast<bool>(
      source["metadata"]["labels"]["node.kubernetes.io/exclude-from-external-load-balancers"]);
  for (const auto& state : source["status"]["conditions"].items())
    if (state["type"].text() == "Ready")
      into.is_ready = state["status"].text() == "True";
  for (const auto& entry : source["status"]["addresses"].items())
    if (auto address = entry["address"].text(); into.address.empty()
                                                && entry["type"].text() == "InternalIP"
                                                && address.find(':') == std::string::npos)
      into.address = std::move(address);
}

/// A manifest may give a key in `stringData`, which the API server would have merged in.
std::optional<std::string> secret_entry(json::view source, std::string_view key) {
  if (const auto plain = source["stringData"][key])
    return plain.text();
  return source["data"][key].maybe([](json::view encoded) {
    const auto bytes = from_base64(encoded.text());
    return bytes ? *bytes : std::string{};
  });
}

constexpr std::string_view own_secret_type = "oke-gateway-api.jenyay.io/fallback-tls";

constexpr std::string_view keyring_type = "oke-gateway-api.jenyay.io/fallback-keys";

keyring decode_keyring(json::view source) {
  keyring keys;
  for (const auto& [name, encoded] : source["data"].members()) {
    const auto pem = secret_entry(source, name).value_or("");
    if (auto read = read_key_pair(pem, pem))
      keys[name] = std::move(*read);
  }
  return keys;
}

json::object encode_keyring(const keyring& keys) {
  string_map data;
  for (const auto& [name, pair] : keys)
    data[name] = to_base64(joined_pem(pair).reveal());
  return json::object{}.add("type", keyring_type).add("data", data);
}

void fill_secret(json::view source, secret& into) {
  if (source["type"].text() == keyring_type)
    into.passed_keys = decode_keyring(source);
  if (const auto bundle = secret_entry(source, "ca.crt"))
    into.authorities = read_authorities(*bundle);
  if (source["type"].text() == own_secret_type)
    into.authority_key = secret_text{secret_entry(source, "ca.key").value_or("")};
  const auto chain = secret_entry(source, "tls.crt");
  const auto key = secret_entry(source, "tls.key");
  auto keys = chain && key ? read_key_pair(*chain, *key)
                           : failure{fault::rejected, "it lacks tls.crt or tls.key"};
  if (keys)
    into.keys = std::move(*keys);
  else
    into.keys_rejection = keys.error().message;
}

json::object encode_own_secret(const object& any) {
  const auto& whole = static_cast<const secret&>(any);
  if (whole.passed_keys)
    return encode_keyring(*whole.passed_keys);
  const auto& keys = whole.keys.value();
  return json::object{}
      .add("type", own_secret_type)
      .add("data", string_map{{"ca.crt", to_base64(whole.authorities.pem)},
                              {"ca.key", to_base64(whole.authority_key.reveal())},
                              {"tls.crt", to_base64(keys.chain)},
                              {"tls.key", to_base64(keys.private_key.reveal())}});
}

} // namespace

std::vector<codec> core_codecs() {
  auto pods = codec_for<pod>(fill_pod);
  pods.encode_status = encoder(encode_pod_status);
  pods.merges_conditions = true;
  auto secrets = codec_for<secret>(fill_secret);
  secrets.encode_whole = encode_own_secret;
  return {codec_for<lease>(fill_lease),
          codec_for<resource_definition>(fill_definition),
          codec_for<cluster_namespace>(fill_namespace),
          codec_for<service>(fill_service),
          codec_for<endpoint_slice>(fill_slice),
          pods,
          codec_for<cluster_node>(fill_node),
          secrets};
}

} // namespace troupe::kubernetes
