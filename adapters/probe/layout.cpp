#include "adapters/probe/layout.hpp"

#include "actors/rules/resolve/tls_options.hpp"

namespace troupe::probe {
namespace {

/// A connection is held silent through a write, however long that takes.
constexpr int idle_seconds = 900;

/// The settings that the controller uses.
oci::tls_settings tls_with(const std::string& bundle, int verify_depth = 0) {
  return {.certificate_name = bundle,
          .versions = rules::default_tls_versions,
          .cipher_suite = rules::default_cipher_suite(rules::default_tls_versions),
          .verify_depth = verify_depth};
}

template <class Child>
void put(oci::by_name<Child>& children, Child child) {
  const auto name = child.name;
  children[name] = std::move(child);
}

void add_host(oci::configuration& config, const std::string& name, const std::string& backend_set) {
  put(config.hostnames, {name, host_of(name)});
  put(config.listeners, http_listener(name, backend_set));
}

oci::configuration basic_parts(const oci::certificate& keys, const echo_backends& echo) {
  oci::configuration config;
  put(config.certificates, {"server", keys.chain, keys.private_key, keys.authorities});
  put(config.backend_sets, {.name = "plain", .backends = {echo.plain}});
  put(config.backend_sets, {.name = "h2c", .backends = {echo.h2c}});
  put(config.backend_sets, {.name = "secure", .backends = {echo.tls}, .tls = tls_with("server")});
  put(config.backend_sets,
      {.name = "untrusted", .backends = {echo.untrusted_tls}, .tls = tls_with("server")});
  put(config.rule_sets,
      {"mark", {.header_edits = {{header_edit::side::request, mark_header, set_by_oci}}}});

  put(config.listeners, http_listener("plain", "plain"));
  config.listeners["plain"].hostnames.clear();
  add_host(config, "h2c", "h2c");
  add_host(config, "secure", "secure");
  add_host(config, "named", "untrusted");
  config.listeners["named"].rule_sets = {"mark"};
  put(config.hostnames, {"routed", host_of("routed")});
  return config;
}

/// One listener with nothing on it, and one like `named` on port 80.
void add_pair(oci::configuration& config, const std::string& name, std::string_view protocol,
              int port) {
  put(config.listeners, tls_listener(name, protocol, port, "secure"));
  auto with_rules = tls_listener(name + "_named", protocol, port, "untrusted");
  with_rules.hostnames = {"named"};
  with_rules.rule_sets = {"mark"};
  put(config.listeners, with_rules);
}

void add_doubtful_parts(oci::configuration& config, const oci::certificate& keys,
                        const echo_backends& echo) {
  put(config.certificates, {.name = "authority", .authorities = keys.authorities});
  put(config.backend_sets, {.name = "verified",
                            .backends = {echo.tls, echo.untrusted_tls},
                            .tls = tls_with("authority", 1)});
  add_host(config, "verified", "verified");

  // OCI wants as many passes as `retries` before it calls a backend healthy.
  put(config.backend_sets, {.name = "changing",
                            .health = {.protocol = "HTTP",
                                       .interval_ms = slow_check_interval / 1ms,
                                       .timeout_ms = (slow_check_time + 10s) / 1ms,
                                       .retries = 1,
                                       .path = fmt::format("/?delay={}s", slow_check_time.count()),
                                       .expected_status = 200}});
  add_host(config, "changing", "changing");

  const std::string long_name = "a_name_with_32_characters_in_all";
  put(config.hostnames, {long_name, host_of("long")});
  put(config.listeners, http_listener("long", "plain"));
  config.listeners["long"].hostnames = {long_name};

  add_pair(config, "http2", oci::http2_protocol, http2_port);
  add_pair(config, "grpc", oci::grpc_protocol, grpc_port);
}

/// A check of port 0 goes by TCP to the backend's own port, where only UDP is served.
void add_udp_port(oci::configuration& config, const std::string& name, int port,
                  const oci::backend& server, int checked_port) {
  put(config.backend_sets, {.name = name,
                            .backends = {server},
                            .policy = "FIVE_TUPLE",
                            .health = {.port = checked_port, .retries = 1},
                            .fails_open = true});
  put(config.listeners, {.name = name,
                         .port = port,
                         .default_backend_set = name,
                         .protocol = std::string{oci::udp_protocol}});
}

} // namespace

layout lay_out(const oci::certificate& keys, const std::optional<echo_backends>& backends) {
  const auto echo = backends.value_or(echo_backends{});
  layout made{.basic = basic_parts(keys, echo)};
  made.whole = made.basic;
  add_doubtful_parts(made.whole, keys, echo);
  add_udp_port(made.network, "healthy", healthy_udp_port, echo.udp, echo.plain.port);
  add_udp_port(made.network, "failing", failing_udp_port, echo.udp, 0);
  if (!backends)
    for (auto* config : {&made.basic, &made.whole, &made.network})
      for (auto& [name, set] : config->backend_sets)
        set.backends.clear();
  return made;
}

oci::listener http_listener(const std::string& name, const std::string& backend_set) {
  return {.name = name,
          .port = http_port,
          .default_backend_set = backend_set,
          .hostnames = {name},
          .idle = {idle_seconds}};
}

oci::listener tls_listener(const std::string& name, std::string_view protocol, int port,
                           const std::string& backend_set) {
  return {.name = name,
          .port = port,
          .default_backend_set = backend_set,
          .protocol = std::string{protocol},
          .tls = tls_with("server")};
}

std::vector<oci::flow> listener_flows() {
  return {{.ports = {http_port, http_port}},
          {.ports = {http2_port, http2_port}},
          {.ports = {grpc_port, service_certificate_port}},
          {.protocol = oci::udp_number, .ports = {healthy_udp_port, failing_udp_port}}};
}

std::vector<oci::flow> backend_flows(const echo_backends& backends) {
  const auto to = [](const oci::backend& each, const std::string& protocol = oci::tcp_number) {
    return oci::flow{true, each.address + "/32", false, protocol, {each.port, each.port}};
  };
  return {to(backends.plain), to(backends.h2c), to(backends.tls), to(backends.untrusted_tls),
          to(backends.udp, oci::udp_number)};
}

} // namespace troupe::probe
