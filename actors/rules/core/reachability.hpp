#pragma once

// Which backend sets and backends a load balancer's configuration leads to.

#include "messages/oci/configuration.hpp"

namespace troupe::rules {

using rule_list = std::vector<oci::routing_rule>;

/// The policy's rules, or none if there is no such policy.
const rule_list& rules_in(const oci::configuration& config, const std::string& policy_name);

/// As its default, or by its policy.
bool leads_to(const oci::configuration& config, const oci::listener& listener,
              const std::string& set_name);

/// Whether any listener does.
bool is_reached(const oci::configuration& config, const std::string& set_name);

/// Whether requests do, which a probe does not bring about.
bool gets_requests(const oci::configuration& config, const std::string& set_name);

/// The set's backends, or none if there is no such set.
const std::set<oci::backend>& backends_in(const oci::configuration& config,
                                          const std::string& set_name);

/// Whether the set sends traffic to that address and port, whatever the weight.
bool has_endpoint(const std::set<oci::backend>& backends, const oci::backend& endpoint);

} // namespace troupe::rules
