#pragma once

#include "actors/common/gateway_options.hpp"
#include "adapters/plan/inventory.hpp"

namespace troupe::plan {

/// Gives `options` a fallback proxy in a dry run, which has loaded whatever it is asked for. If
/// `is_wanted` is unset, that is only if `stock` has the proxy's Service; if it is true and there
/// is none, one is assumed.
void add_dry_run_proxy(gateway_options& options, inventory& stock, std::optional<bool> is_wanted);

} // namespace troupe::plan
