#pragma once

// oke-gateway-api's GatewayConfig, in the input of `plan` and `explain`.

#include "adapters/manifests/manifests.hpp"

namespace troupe::takeover {

manifests::kind_table manifest_kinds();

/// Without `--take-over` the controller reads none of them, so each becomes an omission.
void set_aside_old_configs(manifests::reading& input);

} // namespace troupe::takeover
