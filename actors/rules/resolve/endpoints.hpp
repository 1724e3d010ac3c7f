#pragma once

// What a Service's slices, Pods and policies say of its backends, and which nodes may get traffic.

#include "messages/boards/service_report.hpp"
#include "messages/kinds/endpoint_slice.hpp"
#include "messages/kinds/node.hpp"
#include "messages/kinds/pod.hpp"
#include "messages/kinds/service.hpp"

namespace troupe::rules {

using slice_list = std::vector<shared<endpoint_slice>>;
using pods_by_name = std::map<std::string, shared<pod>>;

/// `pods` are the gated ones among those that the slices list.
service_report report_on(const service& subject, const slice_list& slices,
                         const pods_by_name& pods = {},
                         const std::vector<shared<backend_policy>>& policies = {});

/// Each node's address, by its name.
using node_addresses = string_map;

node_addresses usable_nodes(const std::vector<shared<cluster_node>>& nodes);

} // namespace troupe::rules
