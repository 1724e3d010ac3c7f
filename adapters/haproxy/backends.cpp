#include "adapters/haproxy/backends.hpp"

#include "adapters/haproxy/quoting.hpp"
#include "messages/base/http_text.hpp"

#include <fmt/format.h>

#include <arpa/inet.h>

namespace troupe::haproxy {
namespace {

/// What OCI calls the cookie that it sets beside an application's own.
const std::string route_cookie = "X-Oracle-BMC-LBS-Route";

bool can_express(const oci::cookie_persistence& cookie) {
  const auto attributes = cookie.domain + cookie.path;
  return is_token(cookie.name) && is_unbroken(attributes)
         && attributes.find(';') == std::string::npos;
}

bool can_express(const upstream& destination, const backend_tuning& tuning) {
  const auto& tls = destination.tls;
  return (!tls || tls->hostname.empty() || is_made_of(tls->hostname, "-._"))
         && (!tuning.health || is_unbroken(tuning.health->path))
         && (!tuning.cookie || can_express(*tuning.cookie));
}

std::string_view alpn_of(const upstream& destination) {
  return destination.speaks_http2 ? "h2" : "http/1.1";
}

void add_transport(backend& section, const upstream& destination,
                   const std::string& authorities_file) {
  if (!destination.tls) {
    section.server_options += destination.speaks_http2 ? " proto h2" : "";
    return;
  }
  // HAProxy reads no file once it runs, so this loads it for the servers that are added later.
  section.opening += fmt::format("  default-server ca-file {}\n", authorities_file);
  section.server_options += fmt::format(" ssl verify required ca-file {} alpn {}", authorities_file,
                                        alpn_of(destination));
  if (const auto& hostname = destination.tls->hostname; !hostname.empty())
    section.server_options += fmt::format(" sni str({0}) verifyhost {0}", hostname);
}

void add_algorithm(backend& section, const std::string& algorithm) {
  section.hashes_clients = algorithm == "IP_HASH";
  if (section.hashes_clients) {
    section.opening += "  balance hash var(txn.client)\n  hash-type consistent\n";
    // More weight is more points on the ring, and so a more even spread.
    section.server_options += " weight 16";
  } else if (algorithm == "LEAST_CONNECTIONS") {
    section.opening += "  balance leastconn\n";
  }
}

std::string check_transport(const oci::health_check& check, const upstream& destination) {
  if (destination.tls && !check.is_plaintext) {
    const auto& hostname = destination.tls->hostname;
    return fmt::format(" ssl alpn {}{}", alpn_of(destination),
                       hostname.empty() ? "" : " sni " + hostname);
  }
  const bool is_h2c = destination.speaks_http2 && !destination.tls && check.port == 0;
  return is_h2c ? " proto h2" : " proto h1";
}

void add_health_check(backend& section, const oci::health_check& check,
                      const upstream& destination) {
  section.server_options +=
      fmt::format(" check inter {0}ms fall {1} rise {1}", check.interval_ms, check.retries);
  section.opening += fmt::format("  timeout check {}ms\n", check.timeout_ms);
  const auto port = check.port == 0 ? "" : fmt::format(" port {}", check.port);
  if (check.protocol != "HTTP") {
    section.opening += fmt::format("  option tcp-check\n  tcp-check connect{}\n", port);
    return;
  }
  section.opening += fmt::format(
      "  option httpchk\n"
      "  http-check connect{}{}\n"
      "  http-check send meth GET uri {} ver HTTP/1.1 hdr host %[bc_dst]\n"
      "  http-check expect status {}\n",
      port, check_transport(check, destination), word(check.path.empty() ? "/" : check.path),
      check.expected_status == 0 ? 200 : check.expected_status);
}

/// The default check connects as a request would. One pass is enough, so that a pod that was not
/// yet listening soon serves.
void add_default_check(backend& section, const upstream& destination) {
  section.server_options += " check inter 10s fastinter 1s downinter 1s rise 1";
  // Without this, a connection that gets no answer is given the whole interval.
  section.opening += "  timeout check 3s\n";
  if (destination.tls && !destination.tls->hostname.empty())
    section.server_options += " check-sni " + destination.tls->hostname;
}

std::string attributes_of(const oci::cookie_persistence& cookie) {
  std::string attributes = "; Path=" + (cookie.path.empty() ? "/" : cookie.path);
  if (!cookie.domain.empty())
    attributes += "; Domain=" + cookie.domain;
  if (cookie.max_age_seconds > 0)
    attributes += fmt::format("; Max-Age={}", cookie.max_age_seconds);
  return attributes + (cookie.is_secure ? "; Secure" : "")
         + (cookie.is_http_only ? "; HttpOnly" : "");
}

/// An application's session starts when it sets its cookie, and moves if its server has gone.
std::string when_to_set(const oci::cookie_persistence& cookie) {
  std::string is_elsewhere = "!{ srv_name,strcmp(txn.pinned) eq 0 }";
  if (!cookie.is_applications)
    return is_elsewhere;
  const auto starts =
      cookie.name == "*" ? "res.fhdr(set-cookie)" : fetch_by_name("res.cook", cookie.name);
  return fmt::format("{{ {} -m found }} || {{ var(txn.pinned) -m found }} {}", word(starts),
                     is_elsewhere);
}

/// HAProxy's own `cookie` can neither follow an application's cookie nor leave out `path=/`.
void add_cookie(backend& section, const oci::cookie_persistence& cookie) {
  section.names_servers_in_cookies = true;
  const auto& name = cookie.is_applications ? route_cookie : cookie.name;
  if (cookie.disables_fallback)
    section.opening += "  option persist\n  no option redispatch\n";
  section.opening += fmt::format(
      "  http-request set-var(txn.pinned) {}\n  http-response add-header set-cookie {} if {}\n",
      word(fetch_by_name("req.cook", name)),
      word(format_literal(name) + "=%[srv_name]" + format_literal(attributes_of(cookie))),
      when_to_set(cookie));
  section.closing += "  use-server %[var(txn.pinned)] if { var(txn.pinned) -m found }\n";
}

/// FNV-1a, which every pod of the proxy computes alike.
std::uint64_t digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text)
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

/// A server's id is its place on the ring of a consistent hash, so it must follow from the address.
std::uint64_t take_id(const std::string& address, std::set<std::uint64_t>& taken) {
  constexpr std::uint64_t places = 1'000'003;
  auto id = (digest(address) % places) + 1;
  while (!taken.insert(id).second)
    ++id;
  return id;
}

bool is_address(int family, const std::string& text) {
  in6_addr parsed{};
  return is_made_of(text, ".:") && inet_pton(family, text.c_str(), &parsed) == 1;
}

/// The API server takes any number for an EndpointSlice's port.
bool is_port(int number) {
  return number > 0 && number <= 65'535;
}

} // namespace

std::optional<backend> make_backend(const std::string& name, const upstream& destination,
                                    const backend_tuning& tuning,
                                    const std::string& authorities_file) {
  if (!can_express(destination, tuning))
    return std::nullopt;
  backend section{.name = name, .target = destination.target};
  add_transport(section, destination, authorities_file);
  add_algorithm(section, tuning.algorithm);
  if (tuning.health)
    add_health_check(section, *tuning.health, destination);
  else
    add_default_check(section, destination);
  if (tuning.cookie)
    add_cookie(section, *tuning.cookie);
  return section;
}

string_map servers_of(const backend& section, const proxy_plan& plan) {
  string_map servers;
  if (!section.target)
    return servers;
  std::set<std::uint64_t> ids;
  for (const auto& endpoint :
       find_or_empty(plan.service_of(*section.target).ready, section.target->key())) {
    const bool is_ipv6 = is_address(AF_INET6, endpoint.address);
    if ((!is_ipv6 && !is_address(AF_INET, endpoint.address)) || !is_port(endpoint.port))
      continue;
    const auto address = fmt::format("{}:{}", endpoint.address, endpoint.port);
    auto definition = (is_ipv6 ? "ipv6@" : "") + address + section.server_options;
    if (section.hashes_clients)
      definition += fmt::format(" id {}", take_id(address, ids));
    // Clients are not told the addresses of pods.
    servers.emplace(section.names_servers_in_cookies ? fmt::format("{:016x}", digest(address))
                                                     : address,
                    definition);
  }
  return servers;
}

} // namespace troupe::haproxy
