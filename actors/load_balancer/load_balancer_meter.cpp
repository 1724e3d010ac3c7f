#include "actors/load_balancer/load_balancer_meter.hpp"

#include "actors/rules/diff/forecast.hpp"
#include "messages/base/differences.hpp"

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

bool is_timed(const route_outcome* outcome) {
  using enum route_outcome::progress;
  return outcome != nullptr && outcome->state != over_limit && outcome->state != turned_away;
}

bool is_in_place(const route_outcome& outcome) {
  using enum route_outcome::progress;
  return contains(std::array{serving, no_endpoints, suspended, unhealthy}, outcome.state);
}

} // namespace

load_balancer_meter::load_balancer_meter(std::shared_ptr<metrics> sink, std::string id)
    : sink_(std::move(sink)), id_(std::move(id)) {}

load_balancer_meter::~load_balancer_meter() {
  record_health({});
  for (const auto& [gauge, name] : slots_ | std::views::keys)
    sink_->forget(*gauge, labels_of_limit(name));
}

void load_balancer_meter::record_health(const std::map<service_port, health_state>& ports) {
  for (const auto& port : differing_keys(health_, ports)) {
    const auto* const health = find_or_null(ports, port);
    if (health == nullptr) {
      health_.erase(port);
      sink_->forget(service_healthy, labels_of(port));
    } else if (*health != health_state::unchecked) {
      health_[port] = *health;
      sink_->record(service_healthy, labels_of(port), *health == health_state::healthy ? 1 : 0);
    }
  }
}

string_map load_balancer_meter::labels_of(const service_port& target) const {
  return {{"load_balancer", id_},
          {"backend", to_string(target.service)},
          {"port", std::to_string(target.port)}};
}

void load_balancer_meter::record_slots(const oci::configuration& observed,
                                       const oci::limits& limits,
                                       const std::map<std::string_view, std::size_t>& pinned) {
  for (const auto& [name, used, limit] : rules::count_slots(observed, limits))
    for (const auto& [gauge, count] : {std::pair{&slots_used, used},
                                       {&slots_limit, limit},
                                       {&slots_pinned, find_or(pinned, name, used)}})
      if (const auto [shown, is_new] = slots_.try_emplace({gauge, name}, count);
          std::exchange(shown->second, count) != count || is_new)
        sink_->record(*gauge, labels_of_limit(name), static_cast<double>(count));
}

string_map load_balancer_meter::labels_of_limit(std::string_view name) const {
  return {{"load_balancer", id_}, {"limit", std::string{name}}};
}

void load_balancer_meter::record_write(const oci::write& made, std::size_t changes, instant now) {
  sink_->record(changes_per_write, {}, static_cast<double>(changes));
  const auto* set = std::get_if<oci::backend_set>(&made.part);
  // Under steady churn a set is never quite as wanted, but what it was waiting for has arrived.
  if (set != nullptr && sets_.contains(set->name))
    stop(sets_.at(set->name), "endpoints", now);
}

void load_balancer_meter::follow_routes(selection<route_outcome> outcomes, instant now) {
  outcomes.for_each_change_since(outcomes_, [&](const auto* before, const auto* after) {
    const bool goes_on = is_timed(before) && is_timed(after)
                         && before->report->source.uid == after->report->source.uid;
    if (before != nullptr && !goes_on)
      routes_.erase(before->report->source.uid);
    if (!is_timed(after))
      return;
    auto& watch = routes_[after->report->source.uid];
    watch.last_change = goes_on ? before->report->made.at : instant{};
    follow(watch, "route", {after->report->made.at, is_in_place(*after)}, now);
    if (!watch.running_since)
      routes_.erase(after->report->source.uid);
  });
  outcomes_ = std::move(outcomes);
}

void load_balancer_meter::follow_backend_sets(const rules::placement& placed,
                                              const rules::service_reports& services,
                                              const std::set<std::string>& unfinished,
                                              instant now) {
  std::map<std::string, progress> sets;
  for (const auto& [name, group] : placed.sets)
    for (const auto& member : group.members)
      if (const auto report = services.find(member.target.service); report != services.end())
        sets[name] = {std::max(sets[name].changed_at, report->second->made.at),
                      !unfinished.contains(oci::target_of(oci::backend_set{name}))};
  std::erase_if(sets_, [&](const auto& each) { return !sets.contains(each.first); });
  for (const auto& [name, set] : sets)
    follow(sets_[name], "endpoints", set, now);
}

void load_balancer_meter::follow(stopwatch& watch, const char* change, const progress& thing,
                                 instant now) {
  const bool is_new = std::exchange(watch.last_change, thing.changed_at) != thing.changed_at;
  if (thing.is_in_place)
    stop(watch, change, now);
  else if (is_new && !watch.running_since)
    watch.running_since = thing.changed_at;
}

void load_balancer_meter::stop(stopwatch& watch, const char* change, instant now) {
  if (const auto since = std::exchange(watch.running_since, std::nullopt))
    sink_->record(change_to_programmed, {{"change", change}}, to_seconds(now - *since));
}

} // namespace troupe
