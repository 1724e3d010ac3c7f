#include "actors/load_balancer/roll_call.hpp"

#include "actors/rules/attach.hpp"
#include "actors/runtime/controller.hpp"
#include "messages/core_api.hpp"

namespace troupe {
namespace {

/// Asks after one who has not reported. If it is not excused, it becomes the absentee.
task<bool> is_excused(context& self, const kind& type, object_key key, std::string& absentee) {
  auto finding = self.find<quarantine_report>(quarantine_report::key_of(type.name, key));
  const auto quarantined = co_await finding;
  if (!quarantined && absentee.empty())
    absentee = std::string{&type == &http_route::type ? "route" : type.name} + " " + to_string(key);
  co_return quarantined != nullptr;
}

task<done> call_routes(context& self, shared<gateway_intent> intent, roll& present) {
  auto naming = self.select<http_route>(under_gateway(intent->gateway_key));
  const auto named = co_await naming;
  auto hearing = self.select<route_report>(under_gateway(intent->gateway_key));
  const auto reports = co_await hearing;

  rules::gateway_input gathered{intent, {}};
  for (const auto& route : named) {
    // A report for an earlier generation will do: it is what OCI should hold until the next comes.
    const auto report = reports.find(route->meta.key);
    if (report && report->meta.uid == route->meta.uid) {
      gathered.routes.push_back(report);
      continue;
    }
    auto asking = is_excused(self, http_route::type, route->meta.key, present.absentee);
    if (co_await asking)
      present.frozen_routes.insert(rules::tag_of(route->meta.key));
  }
  present.serving.push_back(std::move(gathered));
  co_return done{};
}

} // namespace

task<roll> call_gateways_and_routes(context& self, std::string load_balancer_id,
                                    std::string controller_name) {
  auto naming = self.select<gateway>(gateway::claiming(load_balancer_id));
  const auto named = co_await naming;
  auto hearing = self.select<gateway_intent>(gateway::claiming(load_balancer_id));
  const auto intents = co_await hearing;

  roll present;
  for (const auto& claimant : named) {
    if (!rules::is_recorded_by(*claimant, controller_name)
        || intents.find(gateway_intent::key_of(claimant->meta.key, load_balancer_id)))
      continue;
    auto asking = is_excused(self, gateway::type, claimant->meta.key, present.absentee);
    if (co_await asking)
      for (const auto& door : claimant->listeners)
        present.frozen_ports.insert(door.port);
  }
  for (const auto& intent : intents) {
    present.intents.push_back(intent);
    if (intent->wants != gateway_intent::wish::serve)
      continue;
    auto calling = call_routes(self, intent, present);
    co_await calling;
  }
  co_return present;
}

task<service_roll> call_services(context& self, const roll& present) {
  std::set<object_key> named;
  for (const auto& each : present.serving)
    for (const auto& route : each.routes)
      for (const auto& rule : route->rules)
        if (rule.backend)
          named.insert(rule.backend->service);

  service_roll services;
  for (const auto& key : named) {
    auto finding = self.find<service_report>(key);
    if (const auto report = co_await finding) {
      services.reports[key] = report;
      continue;
    }
    auto asking = is_excused(self, service::type, key, services.absentee);
    co_await asking;
  }
  co_return services;
}

} // namespace troupe
