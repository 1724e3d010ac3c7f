#include "adapters/traffic/monitor.hpp"

#include "adapters/traffic/requests.hpp"

namespace troupe::traffic {
namespace {

/// A client may have chosen the id.
constexpr std::size_t longest_kept_id = 128;

failed_request as_failure(const request_record& request, const std::string& pod,
                          const std::string& proxy) {
  return {.time = to_micro_timestamp(request.started),
          .request_id = as_ascii(std::string_view{request.request_id}.substr(0, longest_kept_id)),
          .proxy = proxy,
          .status = request.status,
          .rule = request.origin.index,
          .rule_name = request.origin.name,
          .service = request.service ? to_string(request.service->service) : "",
          .pod = pod,
          .endpoint = endpoint_of(request),
          .total_ms = request.total_time / 1ms,
          .why = request.why};
}

} // namespace

monitor::monitor(monitor_options options)
    : options_(std::move(options)), log_(options_.logged, options_.sink, options_.meter) {}

void monitor::follow(const proxy_plan& plan) {
  const bool has_new_tables = std::exchange(last_tables_, plan.tables) != plan.tables;
  const auto fresh = has_new_tables ? share(routes_in(plan)) : nullptr;
  const auto now = options_.clock();
  const std::scoped_lock lock{mutex_};
  pods_.follow(plan, now);
  if (!fresh)
    return;
  served_ = fresh;
  meter_.follow(served_, now);
  histories_.follow(served_->routes, now);
}

void monitor::note(const request_record& request) {
  std::unique_lock lock{mutex_};
  const auto pod =
      request.service ? pods_.name_of(request.service->service, request.endpoint.address) : "";
  if (!request.is_correction)
    meter_.count(request);
  add_to_history(request, pod);
  lock.unlock();
  log_.add(request, pod);
}

void monitor::add_to_history(const request_record& request, const std::string& pod) {
  auto* history = histories_.find({request.origin.kind, request.origin.route});
  if (history == nullptr)
    return;
  history->count(request, options_.clock());
  if (is_error(request))
    history->add_failure(as_failure(request, pod, options_.own_name));
}

void monitor::record_metrics(const check_source& checks_of, prometheus_metrics& into) {
  std::unique_lock lock{mutex_};
  // Series expire even if no plan follows the one that dropped their route.
  meter_.follow(served_, options_.clock());
  const auto counted = meter_;
  const auto present = served_;
  lock.unlock();
  const auto services =
      map_to_set(present->ports, [](const auto& each) { return each.first.service; });
  counted.record(services.empty() ? checks_by_port{} : checks_of(services), into);
}

route_traffic monitor::traffic_of(const route_name& route, const check_source& checks_of) const {
  const auto present = served();
  const auto& targets = find_or_empty(present->routes, route);
  const auto checks =
      targets.empty() ? checks_by_port{} : checks_of(map_to_set(targets, &service_port::service));

  const std::scoped_lock lock{mutex_};
  const auto* history = histories_.find(route);
  auto seen = history != nullptr ? history->summary(options_.clock()) : route_traffic{};
  for (const auto& target : targets)
    seen.backends[target] = health_of(target.service, find_or_empty(checks, target));
  return seen;
}

shared<served_routes> monitor::served() const {
  const std::scoped_lock lock{mutex_};
  return served_;
}

endpoint_health monitor::health_of(const object_key& service, const check_results& results) const {
  endpoint_health health{results.passing.size(), results.failing.size()};
  for (const auto& each : results.failing) {
    if (health.failing.size() == endpoint_health::most_named)
      break;
    const auto name = pods_.name_of(service, each.address);
    health.failing.insert(name.empty() ? each.address : name);
  }
  return health;
}

} // namespace troupe::traffic
