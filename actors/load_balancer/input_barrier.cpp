#include "actors/load_balancer/input_barrier.hpp"

#include "actors/common/reads.hpp"
#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/resolve/traffic_policy.hpp"
#include "actors/runtime/controller.hpp"
#include "messages/base/differences.hpp"
#include "messages/boards/edge_report.hpp"
#include "messages/boards/fleet_report.hpp"
#include "messages/boards/passed_ports_report.hpp"
#include "messages/boards/proxy_receipt.hpp"
#include "messages/boards/set_health_report.hpp"

namespace troupe {
namespace {

/// For an actor that has not reported. Unless it is quarantined, it becomes `awaited`.
task<bool> is_quarantined(context& self, const kind& type, object_key key, std::string& awaited) {
  const auto quarantined =
      co_await self.find<quarantine_report>(quarantine_report::key_of(type.name, key));
  if (!quarantined && awaited.empty())
    awaited = std::string{&type == &http_route::type ? "route" : type.name} + " " + to_string(key);
  co_return quarantined != nullptr;
}

/// A stream's set does not say whose it is, so all that the route might own stay as they are.
void freeze_route(const route_id& id, const gateway_intent& intent, load_balancer_inputs& present) {
  present.frozen_routes.insert(rules::tag_of(id));
  for (const auto& listener : intent.listeners)
    if (traits_of(id.kind).is_stream()
        && contains(rules::supported_kinds(listener), id.kind, &group_kind::kind))
      present.ports_of_frozen_streams.insert(listener.port);
}

task<done> freeze_ports(context& self, shared<gateway> claimant, load_balancer_inputs& present) {
  for (const auto& listener : claimant->listeners)
    present.frozen_ports.insert(listener.port);
  for (const auto& set : co_await select_allowed_sets(self, claimant))
    for (const auto& listener : set->listeners)
      present.frozen_ports.insert(listener.port);
  co_return done{};
}

task<policy_list> collect_policies(context& self, shared<gateway_intent> intent,
                                   std::string& awaited) {
  found_policies found;
  co_await add_policies_of(self, intent->source.id, found);
  for (const auto& [key, generation] : intent->listener_sets)
    co_await add_policies_of(self, {listener_set::type.name, key}, found);
  if (auto of_config = rules::policy_of_config(*intent))
    found.reports.push_back(std::move(of_config));
  if (awaited.empty())
    awaited = found.awaited;
  co_return found.reports;
}

/// Only they say which certificates are being served, so they are awaited even from an actor that
/// keeps failing.
task<done> collect_passed_ports(context& self, object_key service_key, bool are_awaited,
                                service_inputs& services) {
  auto& proxy = services.supply.proxy.value();
  proxy.passed.reset();
  if (const auto report = co_await self.find<passed_ports_report>(service_key)) {
    proxy.passed = find_or_empty(report->by_load_balancer, self.subject_key().name);
    for (const auto& [port, passed] : *proxy.passed)
      for (const auto& [hostname, name] : passed.certificates)
        if (const auto* const pair = find_or_null(report->keys, name))
          proxy.passed_keys.edit().emplace(name, *pair);
  } else if (are_awaited && services.awaited.empty()) {
    services.awaited = "ProxyGrants " + to_string(service_key);
  }
  co_return done{};
}

} // namespace

task<done> collect_routes(context& self, shared<gateway_intent> intent,
                          load_balancer_inputs& present) {
  object_set reported;
  for (const auto& lookup : intent->route_index_keys()) {
    const auto named = co_await select_routes(self, lookup);
    const auto reports = co_await self.select<route_report>(lookup);
    auto find_report = reports.finder();
    for (const auto& route : named) {
      // A report for an earlier generation will do: OCI should hold that until the next comes.
      auto report = find_report(route_report::key_of(route->id()));
      const bool has_report = report && report->source.uid == route->meta.uid;
      if (has_report && !report->awaits_policies)
        reported.put(std::move(report));
      else if (has_report
               || co_await is_quarantined(self, route->route_kind(), route->meta.key,
                                          present.awaited))
        freeze_route(route->id(), *intent, present);
    }
  }
  auto policies = co_await collect_policies(self, intent, present.awaited);
  present.serving.push_back({intent,
                             selection<route_report>{share(std::move(reported))}.to_vector(),
                             std::move(policies)});
  co_return done{};
}

std::set<std::string> policy_uids_in(const std::vector<rules::gateway_input>& serving) {
  std::set<std::string> uids;
  const auto add = [&](const policy_list& policies) {
    for (const auto& each : policies)
      if (each->may_refuse_requests() && !each->is_from_config())
        uids.insert(each->source.uid);
  };
  for (const auto& gateway : serving) {
    add(gateway.policies);
    for (const auto& route : gateway.routes)
      add(route->policies);
  }
  return uids;
}

task<load_balancer_inputs> collect_once_quiet(context& self, std::set<std::string> policy_uids,
                                              std::function<task<load_balancer_inputs>()> collect) {
  constexpr int most_pauses = 5;
  for (int pauses = 0;; ++pauses) {
    auto present = co_await collect();
    auto left = policy_uids_in(present.serving);
    if (pauses == most_pauses || !present.awaited.empty() || present.serving.empty()
        || std::ranges::includes(left, policy_uids))
      co_return present;
    policy_uids = std::move(left);
    std::ignore = co_await self.sleep(traffic_policy::quiet_time);
  }
}

task<load_balancer_inputs> collect_gateways_and_routes(context& self, std::string load_balancer_id,
                                                       shared<gateway_options> options) {
  const auto named = co_await self.select<gateway>(gateway::claiming(load_balancer_id));
  const auto intents = co_await self.select<gateway_intent>(gateway::claiming(load_balancer_id));

  load_balancer_inputs present;
  for (const auto& claimant : named) {
    if (!options->has_recorded(*claimant)
        || intents.find(gateway_intent::key_of(claimant->meta.key, load_balancer_id)))
      continue;
    if (co_await is_quarantined(self, gateway::type, claimant->meta.key, present.awaited))
      co_await freeze_ports(self, claimant, present);
  }
  for (const auto& intent : intents) {
    present.intents.push_back(intent);
    if (intent->wants == gateway_intent::action::serve)
      co_await collect_routes(self, intent, present);
  }
  co_return present;
}

void named_services::follow(const std::vector<rules::gateway_input>& before,
                            const std::vector<rules::gateway_input>& now) {
  const rules::gateway_input none;
  for (std::size_t index = 0; index < std::max(before.size(), now.size()); ++index) {
    const auto& old = index < before.size() ? before[index] : none;
    const auto& current = index < now.size() ? now[index] : none;
    count(authorisers_of(current.policies), 1);
    for (const auto& route : only_in(current.routes, old.routes))
      count(route->services_in_use(), 1);
    count(authorisers_of(old.policies), -1);
    for (const auto& route : only_in(old.routes, current.routes))
      count(route->services_in_use(), -1);
  }
}

void named_services::count(const std::set<object_key>& keys, int times) {
  for (const auto& key : keys)
    add_uses(uses_, key, times);
}

task<service_inputs> collect_services(context& self, const load_balancer_inputs& present,
                                      const named_services& named) {
  service_inputs services;
  for (const auto& key : named.keys()) {
    if (const auto report = co_await self.find<service_report>(key))
      services.supply.services[key] = report;
    else
      co_await is_quarantined(self, service::type, key, services.awaited);
  }
  if (rules::deciding_settings(present.serving).uses_node_ports())
    services.supply.nodes =
        rules::usable_nodes((co_await self.select<cluster_node>(every_object)).to_vector());
  co_return services;
}

task<done> collect_health(context& self, service_inputs& services) {
  const auto report = co_await self.find<set_health_report>(self.subject_key());
  if (report && report->term == self.term())
    services.supply.checks = boxed{shared<oci::by_name<check_results>>{report, &report->sets}};
  else if (self.term() != 0)
    services.supply.checks = oci::by_name<check_results>{};
  co_return done{};
}

task<done> collect_own_group(context& self, const load_balancer_inputs& present,
                             service_inputs& services) {
  if (std::ranges::none_of(present.intents, [](const auto& each) {
        return (each->edge && each->edge->has_rules())
               || each->recorded_edge.contains(group_compartments);
      }))
    co_return done{};
  const auto report = co_await self.find<edge_report>(
      edge_report::key_of(network_rules_part, self.subject_key().name));
  const bool is_current = report && report->term == self.term();
  services.supply.own_group = is_current ? report->id : std::nullopt;
  services.supply.has_every_rule =
      is_current && report->has_every_rule
      && std::ranges::all_of(present.intents, [&](const auto& each) {
           return !each->edge || find_or_empty(report->asked, each->gateway_key()) == *each->edge;
         });
  co_return done{};
}

task<done> collect_firewall(context& self, const load_balancer_inputs& present,
                            service_inputs& services) {
  if (std::ranges::none_of(present.intents, &gateway_intent::wants_firewall))
    co_return done{};
  const auto report =
      co_await self.find<edge_report>(edge_report::key_of(firewall_part, self.subject_key().name));
  services.supply.awaits_firewall = !report || report->term != self.term() || report->shortfall
                                    || report->id.value_or("").empty();
  co_return done{};
}

task<done> collect_proxy(context& self, object_key service_key, bool passes_through,
                         service_inputs& services) {
  auto& proxy = services.supply.proxy.emplace(rules::proxy_supply{{service_key}});
  const auto exists = co_await self.find<service>(service_key);
  const auto fleet = co_await self.find<fleet_report>(service_key);
  if (!exists) {
    // Its pods' addresses will soon be someone else's.
    static const auto none = [] {
      service_report report;
      report.ready[0] = {};
      return share(std::move(report));
    }();
    services.supply.services[service_key] = none;
  } else if (!fleet) {
    static constexpr kind fleet_actor{"ProxyFleet"};
    co_await is_quarantined(self, fleet_actor, service_key, services.awaited);
  } else if (fleet->endpoints) {
    services.supply.services[service_key] = fleet->endpoints;
    proxy.target.port = fleet->traffic_port;
    proxy.authority = fleet->authority;
    proxy.is_changing_certificate = fleet->is_changing_certificate;
    services.proxy_has_successor = fleet->has_successor;
  }
  co_await collect_passed_ports(self, service_key, exists && passes_through, services);
  const auto receipt = co_await self.find<proxy_receipt>(self.subject_key());
  if (self.term() != 0)
    proxy.checks = checks_by_port{};
  if (receipt && receipt->term == self.term()) {
    proxy.checks = receipt->checks;
    proxy.loaded = receipt->loaded;
    proxy.unmarked_ports = receipt->unmarked_ports;
    proxy.refusals = receipt->refusals;
    proxy.failure_message = receipt->failure_message;
  }
  co_return done{};
}

} // namespace troupe
