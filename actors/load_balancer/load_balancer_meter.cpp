#include "actors/load_balancer/load_balancer_meter.hpp"

#include "actors/rules/condition_language.hpp"

#include <algorithm>
#include <array>

namespace troupe {
namespace {

constexpr metric slots_used{metric::type::gauge, "troupe_load_balancer_slots_used",
                            "How much of one of OCI's limits is in use, by anyone."};
constexpr metric slots_limit{metric::type::gauge, "troupe_load_balancer_slots_limit",
                             "The limit itself."};

constexpr std::array batch_buckets{1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0};
constexpr metric changes_per_write{metric::type::histogram, "troupe_changes_per_write",
                                   "Routes or backends that one OCI write changed.", batch_buckets};

constexpr std::array delay_buckets{1.0, 5.0, 15.0, 20.0, 30.0, 45.0, 60.0, 120.0, 300.0, 600.0};
constexpr metric change_to_programmed{
    metric::type::histogram, "troupe_change_to_programmed_seconds",
    "From a change to a route or to endpoints until OCI has it.", delay_buckets};

constexpr std::array limit_names{"listeners", "backend_sets", "backends", "conditions"};

std::size_t count_backends(const oci::configuration& config) {
  std::size_t backends = 0;
  for (const auto& [name, set] : config.backend_sets)
    backends += set.backends.size();
  return backends;
}

std::size_t count_fullest_policy(const oci::configuration& config) {
  std::size_t most = 0;
  for (const auto& [name, policy] : config.policies) {
    std::size_t tests = 0;
    for (const auto& rule : policy.rules)
      tests += rules::count_tests(rule.condition);
    most = std::max(most, tests);
  }
  return most;
}

std::size_t count_changed_backends(const oci::backend_set& after,
                                   const oci::configuration& before) {
  const auto old = before.backend_sets.find(after.name);
  if (old == before.backend_sets.end())
    return after.backends.size();
  std::vector<oci::backend> changed;
  std::ranges::set_symmetric_difference(old->second.backends, after.backends,
                                        std::back_inserter(changed));
  return changed.size();
}

} // namespace

load_balancer_meter::~load_balancer_meter() {
  for (const auto* name : limit_names)
    for (const auto* family : {&slots_used, &slots_limit})
      sink_->forget(*family, {{"load_balancer", id_}, {"limit", name}});
}

void load_balancer_meter::record_slots(const oci::configuration& observed,
                                       const oci::limits& limits) {
  const std::array used{observed.listeners.size(), observed.backend_sets.size(),
                        count_backends(observed), count_fullest_policy(observed)};
  const std::array most{limits.listeners, limits.backend_sets, limits.backends,
                        limits.conditions_per_policy};
  for (std::size_t index = 0; index < limit_names.size(); ++index) {
    const string_map labels{{"load_balancer", id_}, {"limit", limit_names.at(index)}};
    sink_->record(slots_used, labels, static_cast<double>(used.at(index)));
    sink_->record(slots_limit, labels, static_cast<double>(most.at(index)));
  }
}

void load_balancer_meter::record_write(const rules::planned_write& made,
                                       const oci::configuration& before, instant now) {
  const auto* set = std::get_if<oci::backend_set>(&made.change.part);
  const auto changes = set != nullptr ? count_changed_backends(*set, before) : made.routes.size();
  sink_->record(changes_per_write, {}, static_cast<double>(std::max<std::size_t>(changes, 1)));
  // Under steady churn a set is never quite as wanted, but what it was waiting for has arrived.
  if (set != nullptr && sets_.contains(set->name))
    stop(sets_.at(set->name), "endpoints", now);
}

void load_balancer_meter::follow_routes(const std::map<std::string, progress>& routes,
                                        instant now) {
  follow(routes_, "route", routes, now);
}

void load_balancer_meter::follow_backend_sets(const std::map<std::string, progress>& sets,
                                              instant now) {
  follow(sets_, "endpoints", sets, now);
}

void load_balancer_meter::follow(stopwatches& watches, const char* change,
                                 const std::map<std::string, progress>& things, instant now) {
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
