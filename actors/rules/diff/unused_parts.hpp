#pragma once

#include "actors/rules/observed/comparison.hpp"
#include "messages/oci/write.hpp"

namespace troupe::rules {

/// What is ours, no longer wanted, and no longer referred to; less the listeners that are `spared`.
std::vector<oci::write> removals(const comparison& state, const std::set<std::string>& spared = {});

} // namespace troupe::rules
