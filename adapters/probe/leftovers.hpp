#pragma once

// Tells the runs that have crashed from those that are still running.

#include "adapters/doctor/report.hpp"
#include "adapters/probe/inventory.hpp"

namespace troupe::probe {

/// The runs whose Lease is not renewed for as long as it lasts, which this waits to see. A run with
/// no Lease to read may be another cluster's, and counts only once it has expired.
inventory::by_run find_abandoned(workspace& work, inventory::by_run found);

/// For plain `doctor`: a warning if a probe has left something in the class's compartment. It
/// writes nothing, and goes by this machine's clock so that it need not wait.
std::optional<doctor::check> check_leftovers(connections given, const std::string& compartment_id,
                                             const std::string& class_name);

} // namespace troupe::probe
