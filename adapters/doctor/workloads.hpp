#pragma once

#include "adapters/doctor/installation.hpp"
#include "adapters/doctor/report.hpp"
#include "config/settings.hpp"

namespace troupe::doctor {

/// Whether the controller's Pods run, and one of them leads.
report check_controller(kubernetes_reader& api, const installation& installed,
                        const config::settings& given);

/// `account` is the ServiceAccount of the proxy's Pods.
report check_proxy(kubernetes_reader& api, const object_key& account);

} // namespace troupe::doctor
