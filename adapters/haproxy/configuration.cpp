#include "adapters/haproxy/configuration.hpp"

#include "adapters/haproxy/dispatch.hpp"
#include "adapters/haproxy/matching.hpp"
#include "adapters/haproxy/passed_ports.hpp"
#include "adapters/haproxy/quoting.hpp"
#include "messages/proxy/listener_header.hpp"
#include "messages/proxy/passed_port.hpp"

#include <fmt/format.h>

namespace troupe::haproxy {
namespace {

/// HAProxy refuses more, and a pod with no CPU limit counts all of its node's cores.
constexpr std::size_t most_threads = 64;

// - HAProxy sizes its tables by the limit on open files, which a container may set to a billion.
// - Its HTTP client is unused, and would load the system's authorities at every reload.
// - A new worker takes every server to be healthy until it has checked it.
// - OCI keeps an idle connection for 300 s, and must be the one to close it.
// - Requests that share a connection before its PROXY header is sent hang for good, so each that is
//   handed over gets its own.
constexpr std::string_view settings = R"(global
  default-path config
  nbthread {threads}
  fd-hard-limit 65536
  noreuseport
  hard-stop-after 2h
  httpclient.ssl.verify none
  max-spread-checks 100ms
  tune.bufsize {buffer}
  tune.maxrewrite {rewrite_room}
  tune.http.maxhdr 256
  stats socket {worker_socket} mode 600 level admin

defaults
  mode http
  balance roundrobin
  http-reuse always
  retries 3
  option redispatch 1
  option abortonclose
  timeout connect 2s
  timeout http-request 320s
  timeout http-keep-alive 320s
  timeout client 2h
  timeout server 2h
  timeout tunnel 2h

backend not_found
  http-request return status 404 default-errorfiles

backend unmarked
  stick-table type integer size 64 expire 10m

backend successor
  timeout server 24d
  server newest {handover_socket} proto h2 ws h1 send-proxy-v2 max-reuse 0
)";

// Closing an idle connection at a reload could fail a request that is just being sent on it. So a
// worker that has been replaced waits for one more request on each; and since its tables and
// endpoints are stale by then, it hands that request to the newest worker, with the address that it
// came from. That is decided once per request, since another thread may begin to stop meanwhile,
// and a request that has lost its listener's mark would get 404 from the newest worker.
//
// OCI passes on a path or a query with bytes beyond ASCII, so HAProxy must too. The option for that
// also lets a header's name through that is no token, so a rule refuses those.
constexpr std::string_view frontend = R"(
frontend {name}
  bind {address} ssl crt {certificate} alpn h2,http/1.1
  bind {handover_socket} mode 600 accept-proxy
  option idle-close-on-response
  option accept-invalid-http-request
{logging}  acl is_stopping stopping
  acl is_draining var({draining}) -m found
  acl is_handed_over var(txn.is_handed_over) -m found
{matching}
  http-request return status 400 default-errorfiles if {{ req.hdr_names(:) -m reg '[^\w:!#$%&\x27*+.^`|~-]' }}
  http-request return status 404 default-errorfiles if {{ ssl_fc }} {{ req.fhdr({listener_header}) -m beg {passed_mark} }}
  http-request set-var(txn.is_handed_over) bool(true) if is_stopping !is_draining
  http-request set-log-level silent if is_handed_over
  http-request allow if is_handed_over
  http-request del-header {listener_header}
  http-request set-var(txn.client) req.hdr_ip(x-forwarded-for,-1)
{dispatch}  use_backend successor if is_handed_over
  use_backend %[var(txn.target),field(1,/)]
)";

constexpr std::string_view logging = R"(  log stderr len 4096 format raw daemon
  option dontlognull
  log-format '{}client=%[var(txn.client)] method=%HM host=%{{+Q,+E}}[var(txn.host)] path=%{{+Q,+E}}HPO status=%ST backend=%b server=%s ms=%Ta end=%ts'
)";

constexpr std::string_view metrics_frontend = R"(
frontend metrics
  bind {}
  http-request use-service prometheus-exporter if {{ path /metrics }}
  default_backend not_found
)";

/// Lets a request with no filter skip those of all the others.
constexpr std::string_view shortcut = R"(  http-request allow if { var(txn.steps) -m int 0 }
  http-after-response allow if { var(txn.steps) -m int 0 }
)";

std::string socket_address(const engine_options& options, const std::string& name) {
  return word("unix@" + (options.work_dir / name).string());
}

std::string head_of(const matcher& matching, const dispatcher& dispatch,
                    const engine_options& options) {
  using fmt::arg;
  const auto handover_socket = socket_address(options, "handover.sock");
  auto head = fmt::format(settings, arg("threads", std::min(options.threads, most_threads)),
                          arg("buffer", 2 * rewrite_room), arg("rewrite_room", rewrite_room),
                          arg("worker_socket", socket_address(options, worker_socket)),
                          arg("handover_socket", handover_socket));
  head += fmt::format(
      frontend, arg("name", traffic_frontend), arg("address", word(options.address)),
      arg("certificate", certificate_file), arg("handover_socket", handover_socket),
      arg("logging", options.logs_requests ? fmt::format(logging, request_log_prefix) : ""),
      arg("draining", draining_variable), arg("matching", matching.rules()),
      arg("listener_header", listener_header), arg("passed_mark", passed_mark_prefix),
      arg("dispatch", dispatch.rules()));
  if (!options.metrics_address.empty())
    head += fmt::format(metrics_frontend, word(options.metrics_address));
  return head;
}

auto tunings_of(const proxy_plan& plan) {
  std::map<object_key, std::map<port_key, backend_tuning>> tunings;
  for (const auto& [key, service] : plan.services)
    if (service && !service->tuning.empty())
      tunings.emplace(key, service->tuning);
  return tunings;
}

} // namespace

configuration configure(const proxy_plan& plan, const engine_options& options) {
  matcher matching;
  dispatcher dispatch{plan};
  for (const auto& [id, table] : plan.tables)
    for (const auto& [port_number, port] : table->ports) {
      int number = matching.add_port(port, table->sources);
      for (const auto& entry : port.entries) {
        if (entry.rule)
          dispatch.add_entry(number, *entry.rule,
                             {entry.match, port_number, port.is_secure, entry.could_bypass});
        ++number;
      }
    }
  auto files = matching.files();
  files.merge(dispatch.files());
  auto passed = frontends_for_passed_ports(plan, traffic_frontend, options);
  files.merge(passed.files);
  return {head_of(matching, dispatch, options) + passed.sections, dispatch.backends(),
          std::move(files), !passed.sections.empty()};
}

bool differ_only_in_endpoints(const proxy_plan& one, const proxy_plan& other) {
  return one.tables == other.tables && tunings_of(one) == tunings_of(other);
}

std::string main_text(const configuration& config, const proxy_plan& plan) {
  auto text = config.head;
  for (const auto& section : config.backends) {
    text += fmt::format("\nbackend {}\n{}{}{}{}", section.name, section.opening,
                        section.filters.empty() ? "" : shortcut, section.filters, section.closing);
    for (const auto& [name, definition] : servers_of(section, plan))
      text += fmt::format("  server {} {}\n", name, definition);
  }
  return text;
}

} // namespace troupe::haproxy
