#include "adapters/cli/traffic_link.hpp"

#include "adapters/cli/status_client.hpp"
#include "adapters/console/responses.hpp"
#include "adapters/views/route_traffic.hpp"

namespace troupe::cli {

console::traffic_source make_traffic_source(const http::event_loop& loop) {
  // A route's page waits for the slowest pod.
  constexpr duration patience_for_pod = 1s;
  return [pods = std::make_shared<status_client>(loop, patience_for_pod)](const oci::backend& pod,
                                                                          const route_name& route) {
    return pods->get(pod, "traffic", {{"kind", route.kind}, {"route", to_string(route.key)}},
                     views::decode_traffic);
  };
}

std::optional<http::response> answer_console(const http::incoming_request& request,
                                             const traffic::monitor& seen,
                                             const traffic::check_source& checks_of) {
  if (request.method != "GET" || request.path != "/traffic")
    return std::nullopt;
  const route_name route{request.parameter("kind"), parse_key(request.parameter("route"))};
  return console::json_response(views::encode_traffic(seen.traffic_of(route, checks_of)));
}

} // namespace troupe::cli
