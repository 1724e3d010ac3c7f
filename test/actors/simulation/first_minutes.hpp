#pragma once

#include "test/actors/simulation/seeds.hpp"

namespace troupe::test {

/// A new Gateway with default settings, while its creation is refused, fails or goes unanswered,
/// and its actors and leaders die. It gets one load balancer, and no request fails once its address
/// shows.
run simulate_first_minutes(std::uint64_t seed);

} // namespace troupe::test
