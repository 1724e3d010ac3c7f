#pragma once

#include "actors/common/gauge_set.hpp"
#include "actors/rules/place/placement.hpp"
#include "messages/boards/route_outcome.hpp"
#include "messages/oci/write.hpp"

namespace troupe {

/// One load balancer's metrics. Its gauges go when it does.
class load_balancer_meter {
public:
  load_balancer_meter(std::shared_ptr<metrics> sink, std::string id);

  /// Of a limit that `pinned` lacks, every slot in use is pinned.
  void record_slots(const oci::configuration& observed, const oci::limits& limits,
                    const std::map<std::string_view, std::size_t>& pinned);
  void record_write(const oci::write& made, std::size_t changes, instant now);
  /// A port that is unchecked keeps the value that it has.
  void record_health(const std::map<service_port, health_state>& ports);

  /// Each call names all that there are. `unfinished` holds the targets that are yet to be written.
  void follow_routes(const std::vector<route_outcome>& outcomes, instant now);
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
  using stopwatches = std::map<symbol, stopwatch, symbol::by_identity>;
  using progress_by_name = std::map<symbol, progress, symbol::by_identity>;

  void follow(stopwatches& watches, const char* change, const progress_by_name& things,
              instant now);
  string_map labels_of(const service_port& target) const;
  void stop(stopwatch& watch, const char* change, instant now);

  std::shared_ptr<metrics> sink_;
  std::string id_;
  stopwatches routes_;
  stopwatches sets_;
  gauge_set used_;
  gauge_set pinned_;
  gauge_set limits_;
  gauge_set health_;
};

} // namespace troupe
