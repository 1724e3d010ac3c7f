#include "adapters/haproxy/passed_ports.hpp"

#include "adapters/haproxy/frontends.hpp"
#include "adapters/haproxy/records.hpp"
#include "adapters/haproxy/sources.hpp"
#include "messages/base/http_text.hpp"
#include "messages/proxy/listener_header.hpp"
#include "messages/proxy/passed_port.hpp"

namespace troupe::haproxy {
namespace {

// The source is checked before the PROXY header replaces it with the client's address. It is put
// back last, as an address in the same subnet, for the router checks it too. The timeouts are those
// of OCI's listeners.
constexpr std::string_view passed_frontend = R"(
frontend {name}.{target_port} from common
  bind {address}{tls}
  timeout http-request 65s
  timeout http-keep-alive 65s
  tcp-request connection reject unless {{ src {sources} }}
  tcp-request connection expect-proxy layer4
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
void add_certificates(passed_frontends& made, const proxy_port& port) {
  auto by_hostname = port.certificates;
  by_hostname.emplace("", port.certificates.begin()->second);
  const auto file_for = [&](const std::string& hostname) {
    return fmt::format("passed-{}-{}.pem", port.target_port, id_of(hostname));
  };
  for (const auto& [hostname, pem] : by_hostname)
    if (hostname.empty() || is_made_of(hostname, "*-."))
      made.certificates[file_for(hostname)] = {pem, list_of(port), hostname};
  for (const auto& entry : port.entries) {
    const auto dot = std::min(entry.hostname.find('.'), entry.hostname.size());
    for (const auto& hostname : {entry.hostname, "*" + entry.hostname.substr(dot), std::string{}})
      if (by_hostname.contains(hostname)) {
        made.users[file_for(hostname)].insert(entry.route_uid);
        break;
      }
  }
}

std::string frontend_for(int number, const proxy_port& port,
                         const std::vector<source_block>& sources, const engine_options& options) {
  using fmt::arg;
  const auto host = options.address.substr(0, options.address.rfind(':'));
  const auto& a_source = sources.front().cidr;
  return fmt::format(
             passed_frontend, arg("name", traffic_frontend), arg("target_port", port.target_port),
             arg("address", word(fmt::format("{}:{}", host, port.target_port))),
             arg("tls",
                 port.is_secure ? " ssl crt-list " + list_of(port) + " alpn h2,http/1.1" : ""),
             arg("sources", join(map_to_vector(sources, std::mem_fn(&source_block::cidr)), " ")),
             arg("port", number), arg("scheme", port.is_secure ? "https" : "http"),
             arg("listener_header", listener_header), arg("mark", passed_mark(port.target_port)),
             arg("a_source", a_source.substr(0, a_source.find('/'))))
         + routing_rules();
}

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
      made.sections.insert(frontend_for(number, port, sources, options));
      if (port.is_secure)
        add_certificates(made, port);
    }
  }
  return made;
}

} // namespace troupe::haproxy
