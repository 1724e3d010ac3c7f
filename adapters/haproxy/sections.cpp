#include "adapters/haproxy/sections.hpp"

namespace troupe::haproxy {
namespace {

constexpr std::string_view profile_defaults = R"(
defaults {name} from common
  balance {balance}
  retries 5
  option redispatch 1
  timeout check {check_timeout}ms
)";

// A client that has closed its side of a stream may still be waiting for an answer.
constexpr std::string_view stream_defaults = "  mode tcp\n  no option abortonclose\n";

// - When memory is short, the upstreams that have many streams are refused first.
// - HAProxy can send a request again only if it had all of it when it first connected.
constexpr std::string_view http_defaults = R"(  retry-on conn-failure empty-response
  http-request set-var(txn.why) 'str("the proxy is short of memory for more requests")' if { var(req.memory_percent) -m int ge 80 } || { var(req.memory_percent) -m int ge 60 } { be_conn gt 16 }
  http-request return status 503 default-errorfiles if { var(txn.why) -m found }
  http-request set-timeout server var(txn.timeout)
  http-request set-var(txn.sent_at) date(0,ms)
  http-request set-var(txn.may_retry) bool(1) if { method GET HEAD OPTIONS TRACE PUT DELETE } { req.body_size le 16384 } !{ req.hdr(transfer-encoding) -m found } !{ req.hdr(expect) -m found } !{ var(txn.is_last_try) -m found }
  http-request disable-l7-retry unless { var(txn.may_retry) -m found }
  http-request wait-for-body time 2h if { var(txn.may_retry) -m found } { req.hdr_val(content-length) gt 0 }
)";

constexpr std::string_view http_check = R"(  option httpchk
  http-check connect default
  http-check send meth GET uri-lf %[be_name,map_str(checks.map,/)] ver HTTP/1.1 hdr host %[bc_dst]
  http-check expect status {}
)";

// A rule that waits for the response rules out a retry, so only the last attempt has one. No rule
// can read HAProxy's count of retries, so two of the five are left for failures to connect. These
// rules are not among the defaults, which HAProxy 2.6 skips once it has had to wait.
constexpr std::string_view http_rules = R"(  tcp-response inspect-delay 24d
  tcp-response content set-var(txn.attempts) var(txn.attempts,0),add(1)
  tcp-response content accept if { var(txn.may_retry) -m found } { var(txn.attempts) -m int le 3 }
  tcp-response content lua.answer_for_server unless { status -m found }
  use-server %[var(txn.server)] if { var(txn.server) -m found }
  force-persist if { var(txn.forbids_fallback) -m bool }
)";

// Without `nolinger`, many short connections would use up the pod's ports. The server is not asked
// to close, or its early answer to an upload would be lost in the reset.
constexpr std::array<std::string_view, 2> connection_use{"  http-reuse always\n",
                                                         "  http-reuse never\n  option nolinger\n"};

// HAProxy stops reading a whole HTTP/2 connection while one of its streams is stalled, so each has
// only one. That is always so for a server that is added later, and HTTP/1.1 ignores it.
constexpr std::string_view one_stream = "  default-server max-reuse 0\n";

// lua/retries.lua must know of a 1xx, after which HAProxy has dropped its copy of the request.
constexpr std::string_view single_attempt = R"(  retry-on conn-failure
  tcp-response content set-var(txn.had_interim) bool(1) if { status lt 200 }
)";

std::string_view balance_of(profile::balance algorithm) {
  if (algorithm == profile::balance::client_hash)
    return "hash var(txn.client)\n  hash-type consistent";
  return algorithm == profile::balance::least_connections ? "leastconn" : "roundrobin";
}

std::string name_of(const profile& settings) {
  return fmt::format("{}{}.{}.{}.{}", settings.is_stream ? "stream" : "profile",
                     settings.is_tried_once ? ".once" : "", static_cast<int>(settings.algorithm),
                     settings.check_status, settings.check_timeout_ms);
}

} // namespace

std::array<std::string, 2> section_names(std::size_t pair) {
  return {fmt::format("upstream.{}", pair), fmt::format("upstream.{}.unshared", pair)};
}

std::string defaults_for(const profile& settings) {
  using fmt::arg;
  return fmt::format(profile_defaults, arg("name", name_of(settings)),
                     arg("balance", balance_of(settings.algorithm)),
                     arg("check_timeout", settings.check_timeout_ms))
             .append(settings.is_stream ? stream_defaults : http_defaults)
         + (settings.check_status == 0 ? "" : fmt::format(http_check, settings.check_status));
}

std::string sections_for(std::size_t pair, const profile& inherited, const backend* settings,
                         const string_map& servers) {
  std::string text;
  for (std::size_t half = 0; const auto& name : section_names(pair)) {
    text += fmt::format("\nbackend {} from {}\n", name, name_of(inherited));
    if (!inherited.is_stream)
      text.append(inherited.is_tried_once ? single_attempt : "")
          .append(http_rules)
          .append(connection_use.at(half++));
    if (!servers.empty())
      text += one_stream;
    // This loads the authorities even if there is no server yet.
    if (settings != nullptr && !settings->authorities_file.empty())
      text += fmt::format("  default-server ca-file {}\n", settings->authorities_file);
    for (const auto& [server, definition] : servers)
      text += fmt::format("  server {} {}\n", server, definition);
  }
  return text;
}

std::map<profile, std::size_t> spare_pairs(const std::map<profile, std::size_t>& in_use) {
  using enum profile::balance;
  std::map<profile, std::size_t> spare;
  // A BackendPolicy has one of these unless it sets its check's timeout or status.
  for (const auto algorithm : {round_robin, least_connections, client_hash})
    for (const int check_status : {0, 200}) {
      spare[{algorithm, check_status}] = 16;
      spare[{.algorithm = algorithm, .check_status = check_status, .is_tried_once = true}] = 4;
    }
  spare[{}] = 256;
  spare[{.is_tried_once = true}] = 64;
  spare[{.is_stream = true}] = 32;
  for (const auto& [each, count] : in_use)
    spare[each] = std::max({spare[each], count, std::size_t{4}});
  return spare;
}

} // namespace troupe::haproxy
