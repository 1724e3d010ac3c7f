#pragma once

#include "adapters/telemetry/prometheus.hpp"
#include "adapters/traffic/lingering_map.hpp"
#include "adapters/traffic/served_routes.hpp"
#include "messages/proxy/request_record.hpp"

#include <array>

namespace troupe::traffic {

/// So many routes have series of their own, and so many Service ports. The rest count as `other`.
inline constexpr std::size_t most_metered = 1'000;

inline constexpr std::array latency_buckets{0.005, 0.025, 0.05, 0.1,  0.25,
                                            0.5,   1.0,   2.5,  10.0, 30.0};

/// The requests of one route, or of one Service port.
struct request_counts {
  std::array<double, 5> by_class{};
  /// The last is for those that are slower than every bucket.
  std::array<double, latency_buckets.size() + 1> by_latency{};
  double seconds = 0;

  void add(const request_record& request);
};

/// Counts requests by route and by Service port. Only a plan makes series, so no request can add
/// one. It keeps plain numbers, since looking up a labelled series for each request is too slow.
class request_meter {
public:
  void follow(const served_routes& served, const served_routes::changed_keys& changed, instant now);
  void count(const request_record& request);

  /// Records every series in a registry that has none of them yet.
  void record(const served_routes& served, const checks_by_port& checks,
              prometheus_metrics& into) const;

private:
  lingering_map<route_name, request_counts> routes_{most_metered};
  lingering_map<service_port, request_counts> ports_{most_metered};
  request_counts unrouted_;
  request_counts other_routes_;
  request_counts other_ports_;
};

} // namespace troupe::traffic
