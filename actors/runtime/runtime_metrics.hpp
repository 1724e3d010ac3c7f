#pragma once

#include "messages/base/metrics.hpp"
#include "messages/base/time.hpp"

#include <array>

namespace troupe {

inline constexpr metric reconciles_total{metric::type::counter, "troupe_reconciles_total",
                                         "Reconciles that have ended."};
inline constexpr metric reconcile_errors_total{
    metric::type::counter, "troupe_reconcile_errors_total",
    "Reconciles that failed, and will be retried after a pause."};
inline constexpr metric actor_restarts_total{metric::type::counter, "troupe_actor_restarts_total",
                                             "Restarts of actors that had crashed."};

inline constexpr std::array reconcile_buckets{0.001, 0.005, 0.025, 0.1,  0.5,
                                              2.5,   10.0,  30.0,  120.0};
inline constexpr metric reconcile_duration{
    metric::type::histogram, "troupe_reconcile_duration_seconds",
    "How long reconciles took, waits included.", reconcile_buckets};

class runtime;

/// Records the gauges that describe a replica at this moment.
void record_present_state(const runtime& replica, wall_time now, metrics& into);

} // namespace troupe
