#include "adapters/probe/echo_pods.hpp"

namespace troupe::probe {
namespace {

/// Time to pull the image, and to give a Pod its address.
constexpr duration pod_patience = 3min;

struct echo_port {
  const char* name;
  int number;
  const char* protocol;
};

constexpr echo_port plain_port{"plain", 8080, "TCP"};
constexpr echo_port h2c_port{"h2c", 8081, "TCP"};
constexpr echo_port tls_port{"tls", 8443, "TCP"};
constexpr echo_port udp_port{"udp", 5000, "UDP"};

using json::object;

json::value list_of(std::initializer_list<json::value> items) {
  return json::array(items);
}

object manifest(std::string_view api_version, std::string_view kind, const object& metadata) {
  return object{}.add("apiVersion", api_version).add("kind", kind).add("metadata", metadata);
}

object named(std::string_view name) {
  return object{}.add("name", name);
}

workspace::path collection_of(const run& self, const std::string& plural) {
  return {"api", "v1", "namespaces", self.name, plural};
}

/// A conflict means that an attempt whose answer was lost has created it.
result<done> create_object(workspace& work, const workspace::path& collection, const object& body) {
  const auto made = work.call_cluster("POST", collection, body);
  if (!made && !made.failed_with(fault::conflict))
    return made.error();
  return done{};
}

object renewal() {
  return object{}
      .add("leaseDurationSeconds", lease_duration.count())
      .add("renewTime", to_micro_timestamp(std::chrono::system_clock::now()));
}

void keep_renewing(workspace& work, const std::string& run_name) {
  work.loop().home()->post_after(renewal_interval, [&work, run_name] {
    std::ignore =
        work.send_to_cluster("PATCH", lease_path(run_name), object{}.add("spec", renewal()));
    keep_renewing(work, run_name);
  });
}

object container(std::string_view name, const std::string& image, const string_map& variables) {
  const auto encode_variable = [](const auto& each) {
    return named(each.first).add("value", each.second);
  };
  return named(name)
      .add("image", image)
      .add("env", json::array(variables, encode_variable))
      .add("resources", object{}
                            .add("requests", string_map{{"cpu", "10m"}, {"memory", "32Mi"}})
                            .add("limits", string_map{{"cpu", "200m"}, {"memory", "64Mi"}}))
      .add("securityContext", object{}
                                  .add("allowPrivilegeEscalation", false)
                                  .add("readOnlyRootFilesystem", true)
                                  .add("capabilities", object{}.add("drop", list_of({"ALL"}))));
}

/// It meets the `restricted` Pod Security Standard, and has no credentials.
object pod_manifest(const std::string& name, const std::string& image) {
  const auto web =
      container("web", image,
                {{"POD_NAME", name},
                 {"HTTP_PORT", std::to_string(plain_port.number)},
                 {"H2C_PORT", std::to_string(h2c_port.number)},
                 {"HTTPS_PORT", std::to_string(tls_port.number)},
                 {"TLS_SERVER_CERT", "/tls/tls.crt"},
                 {"TLS_SERVER_PRIVKEY", "/tls/tls.key"}})
          .add("volumeMounts", list_of({named("tls").add("mountPath", "/tls")}))
          .add("readinessProbe", object{}
                                     .add("tcpSocket", object{}.add("port", tls_port.number))
                                     .add("periodSeconds", 2));
  const auto udp = container(
      "udp", image, {{"UDP_ECHO_SERVER", "1"}, {"UDP_PORT", std::to_string(udp_port.number)}});
  const auto security = object{}
                            .add("runAsNonRoot", true)
                            .add("runAsUser", 65532)
                            .add("seccompProfile", object{}.add("type", "RuntimeDefault"));
  const auto volume = named("tls").add("secret", object{}.add("secretName", name));
  return manifest("v1", "Pod", named(name).add("labels", string_map{{run_mark, name}}))
      .add("spec",
           object{}
               .add("containers", name == trusted_pod ? list_of({web, udp}) : list_of({web}))
               .add("volumes", list_of({volume}))
               .add("securityContext", security)
               .add("automountServiceAccountToken", false)
               .add("enableServiceLinks", false)
               .add("terminationGracePeriodSeconds", 1));
}

object secret_manifest(const std::string& name, const oci::certificate& keys) {
  return manifest("v1", "Secret", named(name))
      .add("stringData",
           string_map{{"tls.crt", keys.chain}, {"tls.key", keys.private_key.reveal()}});
}

object service_manifest(const std::string& name) {
  const auto encode_port = [](const echo_port& each) {
    return named(each.name).add("port", each.number).add("protocol", each.protocol);
  };
  const std::array ports{plain_port, h2c_port, tls_port, udp_port};
  return manifest("v1", "Service", named(name))
      .add("spec", object{}
                       .add("type", "NodePort")
                       .add("selector", string_map{{run_mark, name}})
                       .add("ports", json::array(ports, encode_port)));
}

result<done> create_server(workspace& work, const run& self, const echo_request& wanted,
                           const std::string& name, const oci::certificate& keys) {
  auto made = create_object(work, collection_of(self, "secrets"), secret_manifest(name, keys));
  if (made && wanted.uses_node_ports)
    made = create_object(work, collection_of(self, "services"), service_manifest(name));
  // Pods are refused until the new Namespace has its ServiceAccount.
  if (made)
    work.poll(15s, [&] {
      made = create_object(work, collection_of(self, "pods"), pod_manifest(name, wanted.image));
      return !made.failed_with(fault::denied);
    });
  return made;
}

/// Kubernetes' reason, such as ImagePullBackOff, or nothing if the Pod is ready.
std::optional<failure> why_not_ready(json::view status) {
  failure why{fault::timed_out, "the Pod is not ready"};
  for (const auto& each : status["conditions"].items()) {
    if (each["type"].text() == "Ready" && each["status"].text() == "True")
      return std::nullopt;
    if (each["reason"])
      why = {fault::timed_out, each["message"].text(), each["reason"].text()};
  }
  for (const auto& each : status["containerStatuses"].items())
    if (const auto waiting = each["state"]["waiting"])
      why = {fault::timed_out, waiting["message"].text(), waiting["reason"].text()};
  return why;
}

/// The server's backends, by the name of the port.
using server_ports = std::map<std::string, oci::backend>;

result<server_ports> locate_server(workspace& work, const run& self, const echo_request& wanted,
                                   const std::string& name) {
  const auto read = [&](const std::string& plural) {
    auto path = collection_of(self, plural);
    path.push_back(name);
    return work.call_cluster("GET", path);
  };
  const auto pod = read("pods");
  if (!pod)
    return pod.error();
  const auto status = pod->root()["status"];
  if (const auto why = why_not_ready(status))
    return *why;
  server_ports found;
  if (!wanted.uses_node_ports) {
    for (const auto& each : {plain_port, h2c_port, tls_port, udp_port})
      found[each.name] = {status["podIP"].text(), each.number};
    return found;
  }
  const auto service = read("services");
  if (!service)
    return service.error();
  for (const auto& each : service->root()["spec"]["ports"].items())
    found[each["name"].text()] = {status["hostIP"].text(), each["nodePort"].integer()};
  return found;
}

result<server_ports> await_server(workspace& work, const run& self, const echo_request& wanted,
                                  const std::string& name) {
  result<server_ports> found = server_ports{};
  work.poll(pod_patience, [&] {
    found = locate_server(work, self, wanted, name);
    return !found.failed_with(fault::timed_out);
  });
  return found;
}

} // namespace

result<done> create_namespace(workspace& work, const run& self, const std::string& compartment_id) {
  const auto metadata = named(self.name)
                            .add("labels", string_map{{run_mark, self.name}})
                            .add("annotations", string_map{{expiry_mark, self.expires},
                                                           {compartment_mark, compartment_id}});
  work.expect_left("Namespace " + self.name);
  return create_object(work, {"api", "v1", "namespaces"}, manifest("v1", "Namespace", metadata));
}

result<done> hold_lease(workspace& work, const run& self) {
  auto leases = lease_path(self.name);
  leases.pop_back();
  keep_renewing(work, self.name);
  return create_object(
      work, leases,
      manifest("coordination.k8s.io/v1", "Lease", named(self.name)).add("spec", renewal()));
}

result<echo_backends> start_echo_pods(workspace& work, const run& self,
                                      const echo_request& wanted) {
  auto made = create_server(work, self, wanted, trusted_pod, wanted.trusted);
  if (made)
    made = create_server(work, self, wanted, untrusted_pod, wanted.untrusted);
  auto trusted = made ? await_server(work, self, wanted, trusted_pod) : made.error();
  auto untrusted = trusted ? await_server(work, self, wanted, untrusted_pod) : trusted;
  if (!untrusted)
    return untrusted.error();
  return echo_backends{(*trusted)[plain_port.name], (*trusted)[h2c_port.name],
                       (*trusted)[tls_port.name], (*trusted)[udp_port.name],
                       (*untrusted)[tls_port.name]};
}

} // namespace troupe::probe
