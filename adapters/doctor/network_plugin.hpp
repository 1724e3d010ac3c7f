#pragma once

#include "adapters/doctor/kubernetes_reader.hpp"
#include "adapters/doctor/report.hpp"
#include "adapters/doctor/sites.hpp"

namespace troupe::doctor {

/// A load balancer reaches Pods only if their addresses are the VCN's. This goes by the marks that
/// OKE and flannel leave on Nodes.
report check_network_plugin(kubernetes_reader& api, const std::vector<site>& sites);

} // namespace troupe::doctor
