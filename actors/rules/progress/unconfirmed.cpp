#include "actors/rules/progress/unconfirmed.hpp"

namespace troupe::rules {
namespace {

const std::string way_round = "; if they fail, set termination: Proxy in the GatewayConfig";

bool fails_open(const placed_route& route, const oci::configuration& wanted) {
  return std::ranges::any_of(route.sets, [&](const auto& set) {
    return find_or_empty(wanted.backend_sets, set.first).fails_open;
  });
}

/// OCI speaks TLS to the fallback proxy.
bool has_websockets_over_tls(const placed_route& route) {
  for (std::size_t index = 0; const auto& rule : route.report->rules) {
    const bool is_proxied = route.proxied_rules.contains(index++);
    if (rule.has_websockets && (is_proxied || (rule.backends && rule.backends->tls)))
      return true;
  }
  return false;
}

std::optional<rejection> need_on_port(const placed_route& route, const oci_listener& listener) {
  if (route.report->traits().is_grpc() || oci::carries_streams(listener.protocol))
    return std::nullopt;
  if (listener.protocol == oci::http2_protocol)
    return rejection{"HTTP1OnHTTP2Listener", "Oracle does not say that an HTTP2 listener serves "
                                             "clients that speak HTTP/1.1, as WebSockets do"
                                                 + way_round};
  if (has_websockets_over_tls(route))
    return rejection{
        "WebSocketsOverTLS",
        "Oracle's pages disagree on whether OCI passes WebSockets on over TLS, as it must here"
            + way_round};
  return std::nullopt;
}

} // namespace

std::optional<rejection> unconfirmed_need_of(const placed_route& route, const placement& placed,
                                             const oci::configuration& wanted) {
  if (fails_open(route, wanted))
    return rejection{
        "HealthCheckPortNeeded",
        "it has no TCP port to check, and so relies on OCI serving backends that fail their "
        "checks; give it the annotation oke-gateway-api.jenyay.io/health-check-port"};
  for (const auto& [port, size] : route.sizes)
    if (const auto* listener = find_or_null(placed.oci_listeners, {port});
        listener != nullptr && !placed.is_passed(port))
      if (auto need = need_on_port(route, *listener))
        return need;
  return std::nullopt;
}

} // namespace troupe::rules
