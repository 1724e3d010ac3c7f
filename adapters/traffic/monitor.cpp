#include "adapters/traffic/monitor.hpp"

#include "adapters/traffic/requests.hpp"
#include "messages/base/differences.hpp"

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
  const auto entries = changes_between(last_plan_.tables, plan.tables);
  const auto services = differing_keys(last_plan_.services, plan.services);
  const auto now = options_.clock();
  std::unique_lock lock{mutex_};
  pods_.follow(plan, services, now);
  const auto changed = served_.follow(entries);
  meter_.follow(served_, changed, now);
  histories_.follow(served_.routes, changed.routes, now);
  lock.unlock();

  last_plan_.tables = plan.tables;
  for (const auto& key : services)
    if (const auto* const report = find_or_null(plan.services, key))
      last_plan_.services[key] = *report;
    else
      last_plan_.services.erase(key);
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
  meter_.follow(served_, {}, options_.clock());
  const auto counted = meter_;
  const auto present = served_;
  lock.unlock();
  const auto services =
      map_to_set(present.ports, [](const auto& each) { return each.first.service; });
  counted.record(present, services.empty() ? checks_by_port{} : checks_of(services), into);
}

route_traffic monitor::traffic_of(const route_name& route, const check_source& checks_of) const {
  const auto targets = targets_of(route);
  const auto checks =
      targets.empty() ? checks_by_port{} : checks_of(map_to_set(targets, &service_port::service));

  const std::scoped_lock lock{mutex_};
  const auto* history = histories_.find(route);
  auto seen = history != nullptr ? history->summary(options_.clock()) : route_traffic{};
  for (const auto& target : targets)
    seen.backends[target] = health_of(target.service, find_or_empty(checks, target));
  return seen;
}

std::vector<service_port> monitor::targets_of(const route_name& route) const {
  const std::scoped_lock lock{mutex_};
  return map_to_vector(find_or_empty(served_.routes, route).targets,
                       [](const auto& each) { return each.first; });
}

endpoint_health monitor::health_of(const object_key& service, const check_results& results) const {
  endpoint_health health{results.passing->size(), results.failing.size()};
  for (const auto& each : results.failing) {
    if (health.failing.size() == endpoint_health::most_named)
      break;
    const auto name = pods_.name_of(service, each.address);
    health.failing.insert(name.empty() ? each.address : name);
  }
  return health;
}

} // namespace troupe::traffic
