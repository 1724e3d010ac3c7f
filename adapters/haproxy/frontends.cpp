#include "adapters/haproxy/frontends.hpp"

#include "adapters/haproxy/expressible.hpp"
#include "adapters/haproxy/quoting.hpp"
#include "adapters/haproxy/request_log.hpp"
#include "adapters/haproxy/shortcut_rules.hpp"
#include "messages/kinds/traffic_policy.hpp"
#include "messages/proxy/admission.hpp"
#include "messages/proxy/listener_header.hpp"
#include "messages/proxy/passed_port.hpp"
#include "messages/route/lowered_rule.hpp"

#include <fmt/format.h>

namespace troupe::haproxy {
namespace {

const std::string handover_socket = "handover.sock";

// - A low limit on open files is no reason not to start.
// - HAProxy counts no descriptor for the check of a server that is added later. It counts two for
//   each pipe, and none is used.
// - Its HTTP client is unused, and would load the system's authorities at every reload.
// - All ports would share the cache of TLS sessions, so one that began where no client certificate
//   is asked for could be resumed where one is. Each port has its own keys for session tickets.
// - `rand` gives 0 while the configuration is read.
// - A new server is taken to be healthy until it has been checked.
// - The kernel's socket buffers count against the container, and would grow to megabytes each.
//   The kernel doubles the size that it is given.
// - OCI keeps an idle connection for 300 s, and must be the one to close it.
// - A connection that is not to be shared is not kept for its own client either.
constexpr std::string_view settings = R"(global
  nbthread {threads}
  maxconn {connections}
  maxpipes {pipes}
  no strict-limits
  noreuseport
  httpclient.ssl.verify none
  max-spread-checks 100ms
  tune.bufsize {buffer}
  tune.buffers.limit {buffers}
  tune.maxrewrite {rewrite_room}
  tune.http.maxhdr 256
  tune.ssl.cachesize 0
  tune.rcvbuf.client {socket_buffer}
  tune.rcvbuf.server {socket_buffer}
  tune.sndbuf.client {socket_buffer}
  tune.sndbuf.server {socket_buffer}
  log 127.0.0.1:{log_port} len 8000 format raw daemon
  stats socket {worker_socket} mode 600 level admin
  set-var proc.buffer_bytes int({buffer_bytes})
  set-var proc.requests_to_reading int(0)
  set-var proc.first_turn date(0,us),mod(16000000)
  setenv RECORD_CACHE_BYTES {record_cache_bytes}
  setenv BUFFER_BYTES {buffer}
  setenv MIRROR_BYTES {mirror_bytes}
  setenv MIRROR_CONNECTIONS {mirror_connections}
  setenv LARGEST_MIRRORED_BODY {largest_mirrored_body}
  setenv AUTHORISER_SECONDS {authoriser_seconds}
  setenv MOST_RATE_LIMITS {most_rate_limits}
  setenv HANDOVER_SOCKET {handover_socket}
  lua-prepend-path {modules}
  lua-load-per-thread {router}

defaults common
  mode http
  option abortonclose
  backlog 4096
  max-session-srv-conns 0
  timeout connect 2s
  timeout http-request 320s
  timeout http-keep-alive 320s
  timeout client 2h
  timeout server 2h
  timeout tunnel 2h

backend unmarked from common
  stick-table type integer size 64 expire 10m

backend splits from common
  stick-table type string len 24 size 20k store gpc0

backend rates from common
  stick-table type ipv6 size 64k expire 2m store gpc0_rate(1s),gpc1_rate(1m)

backend rates_by_header from common
  stick-table type ipv6 size 64k expire 2m store gpc0_rate(1s),gpc1_rate(1m)
)";

// Closing an idle connection at a reload could fail a request that is just being sent on it. So a
// worker that has been replaced waits for one more request on each; and since its routes and
// endpoints are stale by then, it hands that request to the newest worker, with the address that it
// came from. lua/handover.lua says which other requests are handed over, and why.
//
// Each request gets a connection of its own, since those that share one before its PROXY header is
// sent hang for good. HAProxy ends an HTTP/2 response that was cut short as if it were whole, so
// only gRPC, which then misses its trailers, is handed over in that.
constexpr std::string_view successor_backend = R"(
backend successor{suffix} from common
  option http-server-close
  http-reuse never
  timeout server 24d
  server newest {socket} proto {protocol} send-proxy-v2
)";

constexpr std::string_view second_stream_backend = R"(
backend {name}{suffix} from common
  option http-server-close
  option http-no-delay
  http-reuse never
  filter lua.deadline
  filter lua.body_limit
  http-error status 400
  http-request set-timeout server var(txn.timeout)
  server newest {socket} proto {protocol} send-proxy-v2 proxy-v2-options unique-id
)";

constexpr std::string_view copy_body = "  filter lua.mirror\n";

// lua/retries.lua says how these work. Counting connections renews an entry when its attempt ends.
constexpr std::string_view retry_attempts = R"(  timeout server 24d
  retries {retries}
  retry-on 425
  stick-table type string len 128 size 20k expire 10s store gpc0,conn_cur
  http-request wait-for-body time 2h if {{ req.hdr_val(content-length) gt 0 }}
  http-response lua.read_verdict if {{ res.fhdr(x-troupe-attempt) -m found }}
)";

constexpr std::string_view handover_frontend = R"(
frontend {name}.handed_over from common
  bind {socket} mode 600 accept-proxy
  http-request set-var(txn.deadline) fc_pp_unique_id,field(1,/),add(0)
  http-request set-var(txn.part) fc_pp_unique_id,field(2,/)
  http-request set-var(txn.id) fc_pp_unique_id,field(3,/,0)
  http-request set-log-level silent if {{ var(txn.part) -m beg copy auth }}
  http-request track-sc2 fc_pp_unique_id table attempts if {{ var(txn.part) -m beg + }}
  http-request set-var(txn.attempt) sc2_inc_gpc0(attempts) if {{ var(txn.part) -m beg + }}
)";

constexpr std::string_view judge_attempt =
    "  http-after-response set-var(res.is_judged) lua.judge_attempt if "
    "{ var(txn.needs_verdict) -m found }\n";

constexpr std::string_view listener_frontend = R"(
frontend {name} from common
  bind {address} ssl crt {certificate} alpn h2,http/1.1
  http-request del-header {listener_header} if {{ req.fhdr({listener_header}) -m beg {passed_mark} }}
)";

// OCI passes on a path or a query with bytes beyond ASCII, so HAProxy must too. The option for that
// also lets a header's name through that is no token, so a rule refuses those. `hdr_ip` would let a
// client's open quote hide the address that OCI adds.
constexpr std::string_view rules_before_routing = R"(  option idle-close-on-response
  option accept-invalid-http-request
  option http-ignore-probes
  log global
  log-format {log_format}
  unique-id-format %[var(txn.deadline)]/%[var(txn.part)]/%[var(txn.id)]
  http-request set-var(txn.id,ifnotset,ifnotempty) req.fhdr(x-request-id,1),bytes(0,96)
  http-request set-var(txn.id) uuid unless {{ var(txn.id) -m found }}
  http-request set-var(txn.method) method,concat()
  http-request set-var(txn.host) req.fhdr(host),host_only
  http-request set-var(txn.path) path
  http-request set-var(txn.why) 'str("the name of a header is not a token")' if {{ req.hdr_names(:) -m reg '[^\w:!#$%&\x27*+.^`|~-]' }}
  http-request return status 400 default-errorfiles if {{ var(txn.why) -m found }}
  http-request set-var(req.mark) req.fhdr({listener_header}),sha2(256),hex
  http-request set-var(req.forwarded_for) 'req.fhdr(x-forwarded-for,-1),word(-1,", "),ipmask(32,128)'
{shortcuts}  http-request set-var(req.is_grpc) bool(1) if {{ req.fhdr(content-type) -m beg application/grpc }}
  http-request set-var(txn.handover) str(successor) if {{ stopping }} !{{ var({draining}) -m found }} !{{ var(txn.part) -m found }}
  http-request allow if {{ var(txn.handover) -m found }}
  http-request del-header {admission_header} unless {{ var(txn.part) -m found }}
  http-request lua.{router}
{counting}{counting}  http-request allow if {{ var(txn.handover) -m found }}
  http-request track-sc1 req.hdr_val(x-forwarded-port,-1) table unmarked if {{ var(req.is_unmarked) -m found }}
  http-request track-sc0 var(req.split) table splits if {{ var(req.split) -m found }}
  http-request set-var(req.turn) sc0_inc_gpc0(splits),add(proc.first_turn) if {{ var(req.split) -m found }}
  http-request lua.split if {{ var(req.split) -m found }}
  http-request del-header {listener_header}
  http-request del-header {admission_header}
  http-request set-header host %[var(req.new_host)] if {{ var(req.new_host) -m found }}
  http-request set-path %[var(req.new_path)] if {{ var(req.new_path) -m found }}
  http-request allow if {{ var(txn.section) -m found }}
)";

// HAProxy answers 400 when a filter ends an upload, which must be 504 at a deadline, and 413
// past a limit.
constexpr std::string_view rules_after_routing =
    R"(  http-request set-var(txn.why,ifnotset) 'str("the router ran out of time or memory")'
  http-request return status 500 default-errorfiles
  use_backend %[var(txn.handover)].grpc if { var(txn.handover) -m found } { var(req.is_grpc) -m found } { req.ver 2.0 }
  use_backend %[var(txn.handover)] if { var(txn.handover) -m found }
  use_backend %[var(txn.section)] if { method GET HEAD OPTIONS TRACE } { req.body_size 0 } !{ var(txn.is_last_try) -m found }
  use_backend %[var(txn.section)].unshared
  http-response set-var(txn.is_relayed) bool(1)
  http-after-response allow if { var(txn.is_relayed) -m found } { var(txn.handover) -m found }
  http-after-response set-status 504 if { var(txn.is_late) -m found }
  http-after-response set-status 413 if { var(txn.is_too_large) -m found }
  http-after-response set-header x-request-id %[var(txn.id)] if !{ var(txn.is_relayed) -m found } { var(txn.id) -m found }
  http-after-response del-header access-control- -m beg if { var(txn.has_cors) -m found }
  http-after-response set-var(res.is_changed) lua.change_response if { var(txn.changes_response) -m found }
)";

// Spare sections would add tens of thousands of series that say nothing.
constexpr std::string_view metrics_frontend = R"(
frontend metrics from common
  bind {}
  http-request set-uri /metrics?scope=global&scope=frontend&scope=server&no-maint if {{ path /metrics }} !{{ query -m found }}
  http-request use-service prometheus-exporter if {{ path /metrics }}
  http-request return status 404 default-errorfiles
)";

/// A rule cannot take its status from a variable.
std::string answering_rules() {
  std::string rules = "  http-request return status 204 if { var(req.status) -m int 204 }\n";
  for (const int status : {301, 302, 303, 307, 308})
    rules += fmt::format("  http-request redirect location %[var(req.location)] code {0} if "
                         "{{ var(req.status) -m int {0} }}\n",
                         status);
  for (const int status : {400, 403, 404, 413, 421, 429, 431, 503})
    rules +=
        fmt::format("  http-request return status {0} {1} if {{ var(req.status) -m int {0} }}\n",
                    status, status == 431 ? "" : "default-errorfiles");
  return rules;
}

/// lua/rate_limits.lua says how these work. A request passes them before its authorisers are asked,
/// and again afterwards.
std::string counting_rules() {
  std::string rules;
  for (std::size_t turn = 0; turn <= rate_limit::most_on_a_request; ++turn)
    rules += "  http-request set-src lua.count if { var(req.is_counting) -m found }\n";
  return rules + "  http-request lua.resume if { var(req.resumes) -m found }\n";
}

/// `router` is the Lua action that decides, unless the rules in `shortcuts` have.
std::string rules_around(std::string_view router, const std::string& shortcuts) {
  using fmt::arg;
  return fmt::format(rules_before_routing, arg("log_format", word(request_log_format())),
                     arg("router", router), arg("shortcuts", shortcuts),
                     arg("draining", draining_variable), arg("listener_header", listener_header),
                     arg("admission_header", admission_header), arg("counting", counting_rules()))
      .append(answering_rules())
      .append(rules_after_routing);
}

std::string handover_sections(const std::string& socket) {
  using fmt::arg;
  const auto backend = [&](std::string_view name, const char* suffix, const char* protocol) {
    return fmt::format(second_stream_backend, arg("name", name), arg("suffix", suffix),
                       arg("protocol", protocol), arg("socket", socket));
  };
  std::string text;
  for (const auto& [suffix, protocol] : {std::pair{"", "h1"}, {".grpc", "h2"}})
    text += fmt::format(successor_backend, arg("suffix", suffix), arg("protocol", protocol),
                        arg("socket", socket))
            + backend("deadline", suffix, protocol)
            + backend("mirrored", suffix, protocol).append(copy_body);
  text += backend("attempts", "", "h1").append(copy_body)
          + fmt::format(retry_attempts, arg("retries", retry_policy::most_attempts + 1));
  return text + fmt::format(handover_frontend, arg("name", traffic_frontend), arg("socket", socket))
         + rules_around("route_handed_over", "").append(judge_attempt);
}

std::string socket_address(const engine_options& options, const std::string& name) {
  return word("unix@" + (options.work_dir / name).string());
}

std::string settings_for(const engine_options& options, int log_port) {
  using fmt::arg;
  const auto limits = capacity_within(options);
  const auto folder = options.work_dir / config_folder;
  return fmt::format(
      settings, arg("threads", options.threads), arg("connections", limits.connections),
      arg("pipes", limits.check_descriptors / 2), arg("buffer", buffer_size),
      arg("socket_buffer", socket_buffer_size / 2),
      arg("buffers", limits.buffer_bytes / buffer_size), arg("buffer_bytes", limits.buffer_bytes),
      arg("record_cache_bytes", limits.record_cache_bytes), arg("rewrite_room", rewrite_room),
      arg("mirror_bytes", limits.mirror_bytes),
      arg("mirror_connections", limits.mirror_connections),
      arg("largest_mirrored_body", proxy_mirror::largest_body),
      arg("authoriser_seconds", authoriser_timeout.count()),
      arg("most_rate_limits", rate_limit::most_on_a_request),
      arg("handover_socket", socket_address(options, handover_socket)), arg("log_port", log_port),
      arg("worker_socket", socket_address(options, worker_socket)),
      arg("modules", word((folder / "?.lua").string())),
      arg("router", word((folder / "main.lua").string())));
}

} // namespace

std::string fixed_sections(const engine_options& options, int log_port) {
  using fmt::arg;
  auto text =
      settings_for(options, log_port) + handover_sections(socket_address(options, handover_socket));
  text +=
      fmt::format(listener_frontend, arg("name", traffic_frontend),
                  arg("address", word(options.address)), arg("certificate", certificate_file),
                  arg("listener_header", listener_header), arg("passed_mark", passed_mark_prefix))
      + routing_rules();
  if (!options.metrics_address.empty())
    text += fmt::format(metrics_frontend, word(options.metrics_address));
  return text;
}

std::string routing_rules() {
  return rules_around("route", shortcut_rules());
}

std::string commands_for(const capacity& limits) {
  return fmt::format(
      "set maxconn global {}; experimental-mode on; set var proc.buffer_bytes int({})",
      limits.connections, limits.buffer_bytes);
}

} // namespace troupe::haproxy
