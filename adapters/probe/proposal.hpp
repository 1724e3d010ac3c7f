#pragma once

#include "adapters/probe/inventory.hpp"
#include "adapters/probe/probe_request.hpp"

namespace troupe::probe {

/// What the user agrees to, in lines: what the probe removes and makes, its time and its cost.
std::vector<std::string> proposal_for(const probe_request& asked, const std::string& run_name,
                                      const inventory::by_run& abandoned);

} // namespace troupe::probe
