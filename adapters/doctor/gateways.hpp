#pragma once

#include "adapters/doctor/oci_reader.hpp"
#include "adapters/doctor/report.hpp"
#include "adapters/doctor/sites.hpp"

namespace troupe::doctor {

/// Whether there is a class, and every config can be used.
report check_configs(const std::vector<site>& sites, const gateway_options& options);

/// What the controller has written in the status of its Gateways.
report check_gateways(const std::vector<site>& sites);

/// The routes that are refused, in whole or in part.
report check_routes(const plan::objects_by_kind& objects, const gateway_options& options);

/// The health of backends: by routes' status, and by OCI's own checks if `cloud` is not null.
report check_backend_health(const std::vector<site>& sites, const plan::objects_by_kind& objects,
                            const gateway_options& options, oci_reader* cloud);

/// The routes whose status says that a rollout would fail requests.
report check_rollouts(const plan::objects_by_kind& objects, const gateway_options& options);

} // namespace troupe::doctor
