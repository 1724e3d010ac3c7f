#pragma once

#include "test/actors/world/shop.hpp"

#include <array>

namespace troupe::test {

/// The cast of a simulation. Two anchor routes, one on an adopted load balancer and one on a
/// created one, are never touched, and so must be served throughout. All else comes and goes.
struct scene : shop {
  explicit scene(std::uint64_t seed) : shop(seed), adopted(oci.add(foreign_part())) {
    oci.write_time = 3s;
    oci.list_lag = 4s;
    oci.refuses_children = seed % 5 == 0;
    if (seed % 2 == 0)
      oci.changed_repeat = fake_cloud::repeat::is_refused;
    // Few enough that routes are refused, and that slots have to be freed.
    oci.limits.backend_sets = 5;
    drift_interval = 20s;
    add_service("anchor", 2);
    put_certificate("tls", "first");
    add_gateway("adopter", adopted);
    add_gateway("creator");
    add_route(anchors[0], "adopter", "anchor");
    add_route(anchors[1], "creator", "anchor");
  }

  /// What someone else keeps on the adopted load balancer.
  static oci::configuration foreign_part() {
    return {.listeners = {{"theirs", {"theirs", 22, "theirs"}}},
            .backend_sets = {{"theirs", {"theirs", {{"10.0.0.1", 22}}}}}};
  }

  /// True `percent` times in a hundred.
  bool chance(int percent) { return pick(100) < percent; }
  int pick(int count) { return std::uniform_int_distribution{0, count - 1}(rng); }
  duration up_to(duration most) {
    return duration{std::uniform_int_distribution<duration::rep>{1, most.count()}(rng)};
  }

  static inline const std::array<std::string, 2> anchors{"anchor-0", "anchor-1"};
  const std::string adopted;
};

} // namespace troupe::test
