// GatewayClass, Gateway, ListenerSet and ReferenceGrant.

#include "adapters/manifests/common_schemas.hpp"
#include "adapters/manifests/kinds.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

namespace troupe::manifests {
namespace {

const std::string prefixed_path_expression = domain_expression + "/[-A-Za-z0-9/._~%!$&'()*+,;=:]+";

schema namespaces_from(std::vector<std::string_view> choices) {
  return record({{"from", one_of(std::move(choices))}, {"selector", label_selector()}});
}

void check_termination(const field& listener) {
  const auto tls = listener["tls"];
  if (tls && tls["mode"].text("Terminate") == "Terminate" && tls["certificateRefs"].size() == 0
      && tls["options"].size() == 0)
    tls.reject("needs certificateRefs or options when its mode is Terminate");
}

void check_against_protocol(const field& listener) {
  const auto protocol = listener["protocol"].text();
  const auto tls = listener["tls"];
  const bool is_transport = protocol == "TCP" || protocol == "UDP";
  if (tls && (is_transport || protocol == "HTTP"))
    tls.reject("must not be set for protocol " + protocol);
  if (protocol == "HTTPS" && tls["mode"].text("Terminate") != "Terminate")
    tls["mode"].reject("must be Terminate for protocol HTTPS");
  if (protocol == "TLS" && !tls)
    tls.reject("is required for protocol TLS");
  if (is_transport && listener["hostname"])
    listener["hostname"].reject("must not be set for protocol " + protocol);
}

std::string binding_of(const field& listener) {
  return fmt::format("{} {} {}", listener["port"].text(), listener["protocol"].text(),
                     listener["hostname"].text());
}

schema listeners() {
  // The CRD leaves the second form open at its start.
  const auto protocol =
      text(1, 255)
      & matching("^[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?$|[a-z0-9]/[A-Za-z0-9]+$",
                 "a protocol, such as HTTP");
  const auto tls = record({{"mode", one_of({"Terminate", "Passthrough"})},
                           {"certificateRefs", list_of(reference(), 0, 64)},
                           {"options", map_of(text(0, 4096), 16)}});
  const auto route_kind = record({{"group", group_name()}, required("kind", kind_name())});
  const auto listener = record({
      required("name", dns_name()),
      {"hostname", hostname()},
      required("port", port()),
      required("protocol", protocol),
      {"tls", tls},
      {"filters", record({{"requests", list_of(open_record({}))}})},
      {"allowedRoutes", record({{"namespaces", namespaces_from({"All", "Selector", "Same"})},
                                {"kinds", list_of(route_kind, 0, 8)}})},
  });
  return list_of(listener & check_against_protocol & check_termination, 1, 64) & unique_by("name")
         & unique("port, protocol and hostname", binding_of);
}

void check_address(const field& address) {
  const auto type = address["type"].text("IPAddress");
  const auto value = address["value"];
  if (value && type == "Hostname")
    hostname()(value);
  if (value && type == "IPAddress" && !is_ip_address(value.text(), AF_INET)
      && !is_ip_address(value.text(), AF_INET6))
    value.reject("must be an IP address, not " + quote(value.text()));
}

/// Only IP addresses and host names must differ.
std::string address_identity(const field& address) {
  const auto type = address["type"].text("IPAddress");
  const bool must_differ = address["value"] && (type == "IPAddress" || type == "Hostname");
  return must_differ ? type + " " + address["value"].text() : address.path();
}

schema addresses() {
  const auto type = text(1, 253)
                    & matching("^Hostname|IPAddress|NamedAddress|" + prefixed_path_expression + "$",
                               "IPAddress, Hostname or a name such as example.com/type");
  return list_of(record({{"type", type}, {"value", text(0, 253)}, {"routability", text(0, 253)}})
                     & check_address,
                 0, 16)
         & unique("value", address_identity);
}

schema gateway_tls() {
  const auto validation = record({required("caCertificateRefs", list_of(typed_reference(), 1, 16)),
                                  {"mode", one_of({"AllowValidOnly", "AllowInsecureFallback"})}});
  const auto settings = record({{"validation", validation}});
  const auto for_port = record({required("port", port()), required("tls", settings)});
  return record(
      {{"backend", record({{"clientCertificateRef", reference()}})},
       {"frontend", record({required("default", settings),
                            {"perPort", list_of(for_port, 0, 64) & unique_by("port")}})}});
}

schema status_with_listeners() {
  const auto route_kind = open_record({{"group", text()}, {"kind", text()}});
  const auto listener = open_record({{"name", text()},
                                     {"supportedKinds", list_of(route_kind)},
                                     {"attachedRoutes", integer()},
                                     {"conditions", conditions()}});
  return open_record({{"addresses", list_of(open_record({{"value", text()}}))},
                      {"conditions", conditions()},
                      {"listeners", list_of(listener)}});
}

} // namespace

schema gateway_class_schema() {
  const auto controller = text(1, 253)
                          & matching("^" + prefixed_path_expression + "$",
                                     "a domain and a path, such as example.com/controller");
  const auto spec = record({required("controllerName", controller),
                            {"parametersRef", typed_reference()},
                            {"description", text(0, 64)}});
  return object_with(dns_name(), {required("spec", spec),
                                  {"status", open_record({{"conditions", conditions()}})}});
}

schema gateway_schema() {
  const auto spec = record({
      required("gatewayClassName", object_name()),
      required("listeners", listeners()),
      {"addresses", addresses()},
      {"infrastructure", record({{"labels", labels(8)},
                                 {"annotations", map_of(text(0, 4096), 16) & qualified_keys()},
                                 {"parametersRef", local_reference()}})},
      {"allowedListeners",
       record({{"namespaces", namespaces_from({"All", "Selector", "Same", "None"})}})},
      {"tls", gateway_tls()},
      experimental("defaultScope"),
  });
  return object_with(dns_name(), {required("spec", spec), {"status", status_with_listeners()}});
}

schema listener_set_schema() {
  const auto spec =
      record({required("parentRef", reference()), required("listeners", listeners())});
  return object_with(dns_name(), {required("spec", spec), {"status", status_with_listeners()}});
}

schema reference_grant_schema() {
  const auto from = record({required("group", group_name()), required("kind", kind_name()),
                            required("namespace", dns_label())});
  const auto to = record(
      {required("group", group_name()), required("kind", kind_name()), {"name", object_name()}});
  const auto spec =
      record({required("from", list_of(from, 1, 16)), required("to", list_of(to, 1, 16))});
  return object_with(dns_name(), {required("spec", spec)});
}

} // namespace troupe::manifests
