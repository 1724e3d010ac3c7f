#include "actors/load_balancer/load_balancer_meter.hpp"

#include "actors/rules/diff/forecast.hpp"

#include <array>

namespace troupe {
namespace {

constexpr metric slots_used{metric::type::gauge, "troupe_load_balancer_slots_used",
                            "How much of one of OCI's limits is in use, by anyone."};
constexpr metric slots_pinned{metric::type::gauge, "troupe_load_balancer_slots_pinned",
                              "How much of that the fallback proxy could not take over."};
constexpr metric slots_limit{metric::type::gauge, "troupe_load_balancer_slots_limit",
                             "The limit itself."};

constexpr metric service_healthy{metric::type::gauge, "troupe_service_healthy",
                                 "1 if some backend of a Service port passes the health check of "
                                 "whoever sends to it, and 0 if all fail."};

constexpr std::array batch_buckets{1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0};
constexpr metric changes_per_write{metric::type::histogram, "troupe_changes_per_write",
                                   "Routes or backends that one OCI write changed.", batch_buckets};

constexpr std::array delay_buckets{1.0, 5.0, 15.0, 20.0, 30.0, 45.0, 60.0, 120.0, 300.0, 600.0};
constexpr metric change_to_programmed{
    metric::type::histogram, "troupe_change_to_programmed_seconds",
    "From a change to a route or to endpoints until OCI has it.", delay_buckets};

} // namespace

load_balancer_meter::load_balancer_meter(std::shared_ptr<metrics> sink, std::string id)
    : sink_(std::move(sink)),
      id_(std::move(id)),
      used_(sink_, slots_used),
      pinned_(sink_, slots_pinned),
      limits_(sink_, slots_limit),
      health_(sink_, service_healthy) {}

void load_balancer_meter::record_health(const std::map<service_port, health_state>& ports) {
  gauge_set::values_by_labels values;
  for (const auto& [port, health] : ports) {
    const auto labels = labels_of(port);
    if (health != health_state::unchecked)
      values[labels] = health == health_state::healthy ? 1 : 0;
    else if (const auto before = health_.value_of(labels))
      values[labels] = *before;
  }
  health_.replace(std::move(values));
}

string_map load_balancer_meter::labels_of(const service_port& target) const {
  return {{"load_balancer", id_},
          {"backend", to_string(target.service)},
          {"port", std::to_string(target.port)}};
}

void load_balancer_meter::record_slots(const oci::configuration& observed,
                                       const oci::limits& limits,
                                       const std::map<std::string_view, std::size_t>& pinned) {
  const auto slots = rules::count_slots(observed, limits);
  const auto fill = [&](gauge_set& gauges, auto count_of) {
    gauge_set::values_by_labels values;
    for (const auto& each : slots)
      values[{{"load_balancer", id_}, {"limit", each.name}}] = static_cast<double>(count_of(each));
    gauges.replace(std::move(values));
  };
  fill(used_, [](const auto& each) { return each.used; });
  fill(limits_, [](const auto& each) { return each.limit; });
  fill(pinned_, [&](const auto& each) {
    return pinned.contains(each.name) ? pinned.at(each.name) : each.used;
  });
}

void load_balancer_meter::record_write(const oci::write& made, std::size_t changes, instant now) {
  sink_->record(changes_per_write, {}, static_cast<double>(changes));
  const auto* set = std::get_if<oci::backend_set>(&made.part);
  // Under steady churn a set is never quite as wanted, but what it was waiting for has arrived.
  if (set != nullptr && sets_.contains(set->name))
    stop(sets_.at(set->name), "endpoints", now);
}

void load_balancer_meter::follow_routes(const std::vector<route_outcome>& outcomes, instant now) {
  using state = route_outcome::progress;
  progress_by_name routes;
  for (const auto& each : outcomes)
    if (each.state != state::over_limit && each.state != state::turned_away)
      routes[each.report->source.uid] = {
          each.report->made.at, each.state == state::serving || each.state == state::no_endpoints
                                    || each.state == state::suspended
                                    || each.state == state::unhealthy};
  follow(routes_, "route", routes, now);
}

void load_balancer_meter::follow_backend_sets(const rules::placement& placed,
                                              const rules::service_reports& services,
                                              const std::set<std::string>& unfinished,
                                              instant now) {
  progress_by_name sets;
  for (const auto& [name, group] : placed.sets)
    for (const auto& member : group.members)
      if (const auto report = services.find(member.target.service); report != services.end())
        sets[name] = {std::max(sets[name].changed_at, report->second->made.at),
                      !unfinished.contains(oci::target_of(oci::backend_set{name}))};
  follow(sets_, "endpoints", sets, now);
}

void load_balancer_meter::follow(stopwatches& watches, const char* change,
                                 const progress_by_name& things, instant now) {
  std::erase_if(watches, [&](const auto& entry) { return !things.contains(entry.first); });
  for (const auto& [name, thing] : things) {
    auto& watch = watches[name];
    const bool is_new = std::exchange(watch.last_change, thing.changed_at) != thing.changed_at;
    if (thing.is_in_place)
      stop(watch, change, now);
    else if (is_new && !watch.running_since)
      watch.running_since = thing.changed_at;
  }
}

void load_balancer_meter::stop(stopwatch& watch, const char* change, instant now) {
  if (const auto since = std::exchange(watch.running_since, std::nullopt))
    sink_->record(change_to_programmed, {{"change", change}}, to_seconds(now - *since));
}

} // namespace troupe
