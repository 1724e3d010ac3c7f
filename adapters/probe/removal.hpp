#pragma once

#include "adapters/probe/inventory.hpp"

namespace troupe::probe {

/// Removes all that one run has, and waits until it is gone. It goes by what the inventory finds,
/// so the same code ends a run of this process and one that has crashed.
result<done> remove_run(workspace& work, inventory& stock, const std::string& run_name,
                        bool has_namespace);

} // namespace troupe::probe
