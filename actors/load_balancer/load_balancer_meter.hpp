#pragma once

#include "actors/rules/place/placement.hpp"
#include "actors/runtime/selection.hpp"
#include "messages/base/metrics.hpp"
#include "messages/boards/route_outcome.hpp"
#include "messages/oci/write.hpp"

namespace troupe {

/// One load balancer's metrics. Its gauges go when it does.
class load_balancer_meter {
public:
  load_balancer_meter(std::shared_ptr<metrics> sink, std::string id);
  load_balancer_meter(const load_balancer_meter&) = delete;
  load_balancer_meter& operator=(const load_balancer_meter&) = delete;
  ~load_balancer_meter();

  /// Of a limit that `pinned` lacks, every slot in use is pinned.
  void record_slots(const oci::configuration& observed, const oci::limits& limits,
                    const std::map<std::string_view, std::size_t>& pinned);
  void record_write(const oci::write& made, std::size_t changes, instant now);
  /// A port that is unchecked keeps the value that it has.
  void record_health(const std::map<service_port, health_state>& ports);

  /// Each call names all that there are. `unfinished` holds the targets that are yet to be written.
  void follow_routes(selection<route_outcome> outcomes, instant now);
  void follow_backend_sets(const rules::placement& placed, const rules::service_reports& services,
                           const std::set<std::string>& unfinished, instant now);

private:
  struct progress {
    /// When the route, or the Service's endpoints, last changed.
    instant changed_at;
    bool is_in_place = false;
  };

  struct stopwatch {
    /// The last change that was timed, so that drift, which follows no change, starts nothing.
    instant last_change;
    std::optional<instant> running_since;
  };

  void follow(stopwatch& watch, const char* change, const progress& thing, instant now);
  string_map labels_of_limit(std::string_view name) const;
  string_map labels_of(const service_port& target) const;
  void stop(stopwatch& watch, const char* change, instant now);

  std::shared_ptr<metrics> sink_;
  std::string id_;
  selection<route_outcome> outcomes_;
  /// By the UID of each route that is not in place.
  std::map<symbol, stopwatch> routes_;
  std::map<std::string, stopwatch> sets_;
  /// What the gauges show.
  std::map<std::pair<const metric*, std::string_view>, std::size_t> slots_;
  std::map<service_port, health_state> health_;
};

} // namespace troupe
