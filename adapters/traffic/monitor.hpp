#pragma once

// Turns the proxy's record of each request into an access log, metrics, and what the console shows.

#include "adapters/traffic/access_log.hpp"
#include "adapters/traffic/pod_directory.hpp"
#include "adapters/traffic/request_meter.hpp"
#include "adapters/traffic/route_history.hpp"

#include <mutex>

namespace troupe::traffic {

struct monitor_options {
  config::logged_requests logged = config::logged_requests::errors;
  line_sink sink = write_to_stdout;
  std::shared_ptr<metrics> meter;
  /// The name of this pod of the proxy.
  std::string own_name;
  std::function<instant()> clock = std::chrono::steady_clock::now;
};

/// Says what the health checks have found of these Services. It may block.
using check_source = std::function<checks_by_port(const std::set<object_key>&)>;

/// Any thread may call it. Nothing slow happens under its lock, so `note` is always quick.
class monitor {
public:
  explicit monitor(monitor_options options);

  /// Call it before the plan serves, so that a route's series are there for its first request.
  /// Calls must not overlap.
  void follow(const proxy_plan& plan);
  void note(const request_record& request);

  /// Records every series in a registry that has none of them yet.
  void record_metrics(const check_source& checks_of, prometheus_metrics& into);
  route_traffic traffic_of(const route_name& route, const check_source& checks_of) const;

private:
  std::vector<service_port> targets_of(const route_name& route) const;
  void add_to_history(const request_record& request, const std::string& pod);
  endpoint_health health_of(const object_key& service, const check_results& results) const;

  monitor_options options_;
  access_log log_;
  /// Only `follow` uses it.
  proxy_plan last_plan_;

  mutable std::mutex mutex_;
  served_routes served_;
  pod_directory pods_;
  request_meter meter_;
  lingering_map<route_name, route_history> histories_;
};

} // namespace troupe::traffic
