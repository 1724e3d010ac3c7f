#include "adapters/haproxy/passed_ports.hpp"

#include "adapters/haproxy/capacity.hpp"
#include "adapters/haproxy/frontends.hpp"
#include "adapters/haproxy/records.hpp"
#include "adapters/haproxy/sources.hpp"
#include "messages/base/http_text.hpp"
#include "messages/proxy/listener_header.hpp"
#include "messages/proxy/passed_port.hpp"

namespace troupe::haproxy {
namespace {

using mode = proxy_listener::mode;

// The source is checked before the PROXY header replaces it with the client's address.
constexpr std::string_view outer_frontend = R"(
frontend {name} from common
  bind {address}{tls}
  maxconn {connections}
  tcp-request connection reject unless {{ src {sources} }}
  tcp-request connection expect-proxy layer4
)";

// A frontend cannot read the SNI and then end TLS, so the connection is passed on to a second one.
constexpr std::string_view inner_frontend = R"(
backend {name} from common
  mode tcp
  no option abortonclose
  server inner {socket} send-proxy-v2

frontend {name} from common
  bind {socket} mode 600 accept-proxy{tls}
)";

constexpr std::string_view sni_rules = R"(  tcp-request inspect-delay 10s
  tcp-request content reject unless { req.ssl_hello_type 1 }
  tcp-request content set-var(req.server_name) req.ssl_sni
)";

// With no section the connection is closed.
constexpr std::string_view stream_rules = R"(  mode tcp
  tcp-request content set-var(req.mark) str({mark}),sha2(256),hex
  tcp-request content set-var(txn.client) src
  tcp-request content lua.route_stream {mode}
  use_backend %[var(txn.section)] if {{ var(txn.section) -m found }}
)";

// As RFC 9440 has it, so that a backend can tell which clients were let in with a valid
// certificate.
constexpr std::string_view client_certificate_rules = R"(  http-request del-header client-cert
  http-request del-header client-cert-chain
  http-request set-header client-cert :%[ssl_c_der,base64]: if { ssl_c_used } { ssl_c_verify 0 }
)";

// The source is put back last, as an address in the load balancer's subnet, for the router checks
// it too. The timeouts are those of OCI's listeners.
constexpr std::string_view forwarding_rules = R"(  timeout http-request 65s
  timeout http-keep-alive 65s
  http-request set-var(req.server_name) ssl_fc_sni
  http-request set-var(req.earlier) req.fhdr(x-forwarded-for,-1)
  http-request set-header x-forwarded-for %[src]
  http-request set-header x-forwarded-for '%[var(req.earlier)], %[src]' if {{ var(req.earlier) -m len gt 0 }}
  http-request set-header x-forwarded-host %[req.fhdr(host),host_only]:{port}
  http-request set-header x-forwarded-port {port}
  http-request set-header x-forwarded-proto {scheme}
  http-request set-header x-real-ip %[src]
  http-request set-header {listener_header} {mark}
  http-request set-src ipv4({a_source})
)";

std::string list_of(const proxy_port& port) {
  return fmt::format("passed-{}.list", port.target_port);
}

/// Each hostname has a file of its own, so that a renewal replaces a file's content and no more.
std::string file_for(const std::string& hostname, const proxy_port& port) {
  return fmt::format("passed-{}-{}.pem", port.target_port, id_of(hostname));
}

void add_certificates(passed_frontends& made, const proxy_port& port) {
  auto by_hostname = port.certificates;
  by_hostname.emplace("", port.certificates.begin()->second);
  for (const auto& [hostname, pem] : by_hostname)
    if (hostname.empty() || is_made_of(hostname, "*-."))
      made.certificates[file_for(hostname, port)] = {pem, list_of(port), hostname};
}

std::string authorities_file_of(const proxy_port& port) {
  return fmt::format("clients-{}.pem", id_of(port.client_authorities));
}

/// Writes the sections for one port.
class frontend_writer {
public:
  frontend_writer(int number, const proxy_port& port, const std::vector<source_block>& sources,
                  const engine_options& options)
      : number_(number),
        port_(port),
        sources_(sources),
        options_(options),
        name_(fmt::format("{}.{}", traffic_frontend, port.target_port)) {}

  std::string text() const {
    if (port_.has(mode::tcp))
      return outer("") + routing_streams("tcp");
    if (port_.has(mode::passthrough) || port_.has(mode::terminate))
      return routing_by_sni();
    return outer(port_.is_secure ? https_options() : "") + routing_requests();
  }

private:
  /// A connection that no listener takes is HTTPS's, as it would be on a port with nothing else.
  std::string routing_by_sni() const {
    auto front = outer("").append(sni_rules) + routing_streams("passthrough");
    std::string behind;
    if (port_.has(mode::terminate)) {
      front +=
          fmt::format("  use_backend {}.tls if {{ var(txn.listener) -m str terminate }}\n", name_);
      behind += inner("tls", tls_options())
                + "  tcp-request content set-var(req.server_name) ssl_fc_sni\n"
                + routing_streams("terminate");
    }
    if (port_.has(mode::http)) {
      front += fmt::format("  use_backend {}.https if {{ var(txn.listener,http) -m str http }}\n",
                           name_);
      behind += inner("https", https_options()) + routing_requests();
    }
    return front + behind;
  }

  /// A quarter is left for the other ports. A client that meets an inner frontend takes two.
  std::size_t most_connections() const {
    const bool has_inner =
        port_.has(mode::terminate) || (port_.has(mode::passthrough) && port_.has(mode::http));
    return capacity_within(options_).connections * 3 / (has_inner ? 8 : 4);
  }

  std::string outer(const std::string& tls) const {
    using fmt::arg;
    const auto host = options_.address.substr(0, options_.address.rfind(':'));
    return fmt::format(
        outer_frontend, arg("name", name_),
        arg("address", word(fmt::format("{}:{}", host, port_.target_port))), arg("tls", tls),
        arg("connections", most_connections()),
        arg("sources", join(map_to_vector(sources_, std::mem_fn(&source_block::cidr)), " ")));
  }

  std::string inner(std::string_view suffix, const std::string& tls) const {
    using fmt::arg;
    const auto socket = options_.work_dir / fmt::format("{}.{}", port_.target_port, suffix);
    return fmt::format(inner_frontend, arg("name", fmt::format("{}.{}", name_, suffix)),
                       arg("socket", word("unix@" + socket.string())), arg("tls", tls));
  }

  std::string tls_options() const { return " ssl crt-list " + list_of(port_); }

  std::string https_options() const {
    auto text = tls_options() + " alpn h2,http/1.1";
    if (!port_.client_authorities.empty())
      text += fmt::format(" ca-file {} verify {}", authorities_file_of(port_),
                          port_.admits_any_client ? "optional ca-ignore-err all crt-ignore-err all"
                                                  : "required");
    return text;
  }

  /// A check of HTTPS clients does not apply to streams, so they have the mark that meets any.
  std::string routing_streams(std::string_view listeners_mode) const {
    return fmt::format(stream_rules,
                       fmt::arg("mark", passed_mark(port_.target_port, client_check::required)),
                       fmt::arg("mode", listeners_mode));
  }

  std::string routing_requests() const {
    using fmt::arg;
    const auto& a_source = sources_.front().cidr;
    return fmt::format(forwarding_rules, arg("port", number_),
                       arg("scheme", port_.is_secure ? "https" : "http"),
                       arg("listener_header", listener_header),
                       arg("mark", passed_mark(port_.target_port, client_check_of(port_))),
                       arg("a_source", a_source.substr(0, a_source.find('/'))))
        .append(port_.client_authorities.empty() ? "" : client_certificate_rules)
        .append(routing_rules());
  }

  int number_;
  const proxy_port& port_;
  const std::vector<source_block>& sources_;
  const engine_options& options_;
  std::string name_;
};

} // namespace

passed_frontends frontends_for_passed_ports(const proxy_plan& plan, const engine_options& options) {
  passed_frontends made;
  // A port that has just changed hands may be in two tables, and HAProxy can bind it only once.
  std::set<int> bound{0};
  for (const auto& [id, table] : plan.tables) {
    const auto sources = blocks_of(table->sources);
    for (const auto& [number, port] : table->ports) {
      if (sources.empty() || !bound.insert(port.target_port).second)
        continue;
      made.sections.insert(frontend_writer{number, port, sources, options}.text());
      if (!port.certificates.empty())
        add_certificates(made, port);
      if (!port.client_authorities.empty())
        made.authorities[authorities_file_of(port)] = port.client_authorities;
    }
  }
  return made;
}

bool guards_client_cert(const proxy_table& table) {
  return std::ranges::any_of(table.ports, [](const auto& each) {
    return each.second.admits_any_client || !each.second.client_authorities.empty();
  });
}

std::string certificate_file_for(const std::string& hostname, const proxy_port& port) {
  const auto dot = std::min(hostname.find('.'), hostname.size());
  for (const auto& name : {hostname, "*" + hostname.substr(dot)})
    if (port.certificates.contains(name))
      return file_for(name, port);
  return file_for("", port);
}

} // namespace troupe::haproxy
