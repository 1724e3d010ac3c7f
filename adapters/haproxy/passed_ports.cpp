#include "adapters/haproxy/passed_ports.hpp"

#include "adapters/haproxy/quoting.hpp"
#include "messages/base/http_text.hpp"
#include "messages/proxy/listener_header.hpp"
#include "messages/proxy/passed_port.hpp"

namespace troupe::haproxy {
namespace {

// The source is checked before the PROXY header replaces it with the client's address. It is put
// back last, as an address in the same subnet, for the frontend that routes checks it too. The
// timeouts are those of OCI's listeners.
constexpr std::string_view passed_frontend = R"(
frontend {name}
  bind {address}{tls}
  option idle-close-on-response
  option accept-invalid-http-request
  timeout http-request 65s
  timeout http-keep-alive 65s
  tcp-request connection reject unless {{ src {sources} }}
  tcp-request connection expect-proxy layer4
  http-request set-var(txn.earlier) req.fhdr(x-forwarded-for,-1)
  http-request set-header x-forwarded-for %[src]
  http-request set-header x-forwarded-for '%[var(txn.earlier)], %[src]' if {{ var(txn.earlier) -m len gt 0 }}
  http-request set-header x-forwarded-host %[req.fhdr(host),host_only]:{port}
  http-request set-header x-forwarded-port {port}
  http-request set-header x-forwarded-proto {scheme}
  http-request set-header x-real-ip %[src]
  http-request set-header {listener_header} {mark}
  http-request set-src ipv4({a_source})
  default_backend successor
)";

/// Adds the port's certificates, and returns the name of their list. Its first line is the default.
std::string add_certificates(string_map& files, const proxy_port& port) {
  std::map<std::string_view, std::string> filters_by_pem;
  for (const auto& [hostname, pem] : port.certificates) {
    auto& filters = filters_by_pem[pem.reveal()];
    if (!hostname.empty() && is_made_of(hostname, "*-."))
      filters += " " + hostname;
  }
  auto list = fmt::format("passed-{}.list", port.target_port);
  auto& lines = files[list];
  for (int index = 0; const auto& [pem, filters] : filters_by_pem) {
    const auto file = fmt::format("passed-{}-{}.pem", port.target_port, index++);
    files[file] = pem;
    // With no filter, HAProxy would take every name in the certificate.
    if (pem == port.certificates.begin()->second.reveal())
      lines.insert(0, file + " !*\n");
    if (!filters.empty())
      lines += file + filters + "\n";
  }
  return list;
}

std::string frontend_for(const std::string& name, int number, const proxy_port& port,
                         const std::set<std::string>& sources, const std::string& host,
                         string_map& files) {
  using fmt::arg;
  const auto tls = port.is_secure ? fmt::format(" ssl crt-list {} alpn h2,http/1.1",
                                                add_certificates(files, port))
                                  : "";
  return fmt::format(passed_frontend, arg("name", name),
                     arg("address", word(fmt::format("{}:{}", host, port.target_port))),
                     arg("tls", tls), arg("sources", join(sources, " ")), arg("port", number),
                     arg("scheme", port.is_secure ? "https" : "http"),
                     arg("listener_header", listener_header),
                     arg("mark", passed_mark(port.target_port)),
                     arg("a_source", sources.begin()->substr(0, sources.begin()->find('/'))));
}

} // namespace

passed_frontends frontends_for_passed_ports(const proxy_plan& plan, const std::string& name_stem,
                                            const engine_options& options) {
  const auto host = options.address.substr(0, options.address.rfind(':'));
  passed_frontends made;
  // A port that has just changed hands may be in two tables, and HAProxy can bind it only once.
  std::set<int> bound{0};
  for (const auto& [id, table] : plan.tables) {
    const auto sources = filtered(table->sources, is_ipv4_block);
    for (const auto& [number, port] : table->ports)
      if (!sources.empty() && bound.insert(port.target_port).second)
        made.sections += frontend_for(fmt::format("{}.{}", name_stem, port.target_port), number,
                                      port, sources, host, made.files);
  }
  return made;
}

} // namespace troupe::haproxy
