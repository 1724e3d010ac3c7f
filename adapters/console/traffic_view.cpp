#include "adapters/console/traffic_view.hpp"

#include "adapters/console/latest_reports.hpp"
#include "adapters/console/responses.hpp"
#include "adapters/views/route_traffic.hpp"
#include "messages/boards/fleet_report.hpp"
#include "messages/kinds/routes.hpp"

namespace troupe::console {
namespace {

std::set<oci::backend> proxy_status_addresses(const registry& actors) {
  for (const auto& stats : actors.all_stats("ProxyFleet/"))
    for (const auto& fleet : reports_in<fleet_report>(stats->read_wiring()))
      return fleet->status_addresses;
  return {};
}

bool may_pass_through_proxy(const actor_facts& actor) {
  return actor.kind == http_route::type.name || actor.kind == grpc_route::type.name;
}

} // namespace

task<http::response> show_traffic(const registry& actors, const traffic_source& ask, std::string id,
                                  wall_time now) {
  const auto actor = actors.find(id);
  if (!actor || !may_pass_through_proxy(*actor))
    co_return error_response(404, "there is no HTTPRoute or GRPCRoute " + id);

  std::vector<std::pair<std::string, reply<route_traffic>>> questions;
  for (const auto& pod : proxy_status_addresses(actors))
    questions.emplace_back(pod.address, ask(pod, {actor->kind, parse_key(actor->object)}));

  route_traffic sum;
  std::vector<json::value> unanswered;
  for (auto& [address, question] : questions) {
    if (const auto answer = co_await question)
      views::add_traffic(sum, *answer);
    else
      unanswered.emplace_back(
          json::object{}.add("address", address).add("error", answer.error().message));
  }
  const auto rate = static_cast<double>(sum.requests) / to_seconds(route_traffic::window);
  co_return json_response(views::encode_traffic(sum)
                              .add("requestsPerSecond", json::value::decimal(rate))
                              .add("proxyPods", questions.size())
                              .add("unanswered", json::array(unanswered))
                              .add("now", to_micro_timestamp(now)));
}

} // namespace troupe::console
