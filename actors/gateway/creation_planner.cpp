#include "actors/gateway/creation_planner.hpp"

#include "actors/load_balancer/subnet_reader.hpp"
#include "actors/rules/diff/first_children.hpp"
#include "actors/rules/resolve/intents.hpp"
#include "messages/kinds/traffic_policy.hpp"

namespace troupe {
namespace {

/// After this long without some actor's report, the load balancer is created bare.
constexpr duration patience_for_reports = 30s;
constexpr duration pause_for_objects = 500ms;
constexpr int most_pauses_for_objects = 10;
constexpr duration subnet_retry = 2s;

/// What the Gateway will want of the load balancer, once it has recorded it.
gateway_intent first_intent(const gateway& subject, const rules::merged_listeners& merged,
                            const load_balancer_record& record, const gateway_settings& settings) {
  const auto attempt = fmt::format("{} {} {}", to_string(subject.meta.key), record.gateway_uid,
                                   record.creation.serial);
  const load_balancer_claim claim{rules::provisional_id(attempt, settings.type),
                                  load_balancer_claim::origin::created};
  return rules::intents_of(subject, merged, {.current = claim}, settings, {}, false).front();
}

/// A Secret may be on its way, and a route may be waiting in case a policy is.
bool expects_more(const rules::merged_listeners& merged, const load_balancer_inputs& present) {
  return !present.frozen_routes.empty()
         || std::ranges::any_of(merged.listeners, [](const auto& each) {
              return each.verdict.broken_reference.has_value();
            });
}

} // namespace

task<creation_plan> creation_planner::plan(load_balancer_record record, gateway_settings settings,
                                           rules::merged_listeners merged) {
  const auto intent = share(first_intent(*self_.subject<gateway>(), merged, record, settings));
  load_balancer_inputs present;
  co_await collect_routes(self_, intent, present);
  auto services = co_await collect_supply(present);
  auto& proxy = services.supply.proxy;
  const bool wants_proxy = proxy && intent->traffic.wants_fallback();
  const bool lacks_authority = wants_proxy && proxy->authority.empty();

  if (!waiting_)
    waiting_ = {self_.now()};
  auto awaited = present.awaited.empty() ? services.awaited : present.awaited;
  if (awaited.empty() && lacks_authority && co_await self_.find<service>(*options_.fallback))
    awaited = "ProxyFleet " + to_string(*options_.fallback);
  const auto left = waiting_->since + patience_for_reports - self_.now();
  if (!awaited.empty() && left > 0s)
    co_return creation_plan{waiting_for(awaited + " to report", left)};
  if (co_await pause_for_more(present.serving.front(),
                              lacks_authority || expects_more(merged, present)))
    co_return creation_plan{again_after(0s)};
  if (!awaited.empty())
    co_return bare(awaited + " has not reported");

  // The proxy believes nothing from a load balancer whose subnets cannot be read.
  result<done> read = done{};
  if (wants_proxy)
    read = co_await read_subnets(settings);
  if (!read) {
    const bool is_final = read.failed_with(fault::not_found) || read.failed_with(fault::denied);
    if (!is_final && left > 0s)
      co_return creation_plan{again_after(subnet_retry)};
    co_return bare("its subnets cannot be read");
  }
  start_over();
  const auto limits = rules::limits_for(present.serving, options_.limits_for(settings.type));
  co_return creation_plan{.children =
                              rules::first_children({.ours = {options_.naming_for(settings.type)},
                                                     .limits = limits,
                                                     .serving = share(std::move(present.serving)),
                                                     .supply = share(std::move(services.supply))})};
}

task<service_inputs> creation_planner::collect_supply(const load_balancer_inputs& present) {
  const named_services named{present.serving};
  auto services = co_await collect_services(self_, present, named);
  if (!options_.fallback)
    co_return services;
  co_await collect_proxy(self_, *options_.fallback, false, services);
  // A load balancer that does not exist has no grant, and nothing of it has been checked.
  auto& proxy = services.supply.proxy.value();
  proxy = {.target = proxy.target, .authority = proxy.authority, .mark_key = options_.mark_key};
  co_return services;
}

/// Returns whether it has paused. It does not once a pause has brought nothing new.
task<bool> creation_planner::pause_for_more(rules::gateway_input present, bool lacks_something) {
  auto& [since, pauses, seen] = waiting_.value();
  const bool is_unchanged = seen && *seen->intent == *present.intent
                            && seen->routes == present.routes && seen->policies == present.policies;
  if ((is_unchanged && !lacks_something) || pauses++ >= most_pauses_for_objects)
    co_return false;
  // No route of such a listener waits for a policy, and the port would be open from the start.
  const bool has_streams = !std::ranges::all_of(present.intent->listeners, &listener::is_http);
  seen = std::move(present);
  self_.step(step_kind::wait, "give the Gateway's Secrets and routes time to arrive");
  std::ignore = co_await self_.sleep(has_streams ? traffic_policy::quiet_time : pause_for_objects);
  co_return true;
}

task<result<done>> creation_planner::read_subnets(gateway_settings settings) {
  auto ids = settings.subnet_ids.value();
  if (settings.type == balancer::network)
    ids.resize(1);
  subnet_reader subnets{self_, options_.cloud_for(settings.type)};
  co_return co_await subnets.read({ids.begin(), ids.end()});
}

creation_plan creation_planner::bare(const std::string& why) {
  start_over();
  self_.log(log_level::warning, "the load balancer is to be created bare, since " + why);
  return {};
}

} // namespace troupe
