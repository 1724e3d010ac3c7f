#pragma once

#include "test/actors/simulation/seeds.hpp"

namespace troupe::test {

/// With default settings, the fallback proxy and writes of 14 to 20 s: rollouts of the backends and
/// of the proxy, restores, failovers, false 404s, and the loss of the proxy's Secret and ConfigMap.
/// No request may fail at any step.
run simulate_ordinary_days(std::uint64_t seed);

} // namespace troupe::test
