#pragma once

// OCI's test of a hostname misses a Host with a final dot, and its test of a wildcard one with an
// unusual port. A rule for any host would take those requests, so guards ahead of it send them to
// the default set.

#include "actors/rules/core/routing_condition.hpp"
#include "actors/rules/table/rank.hpp"

namespace troupe::rules {

struct host_guard {
  std::string name;
  routing_condition condition;
};

/// Those against unusual ports take other Hosts too, so they are only for the fallback proxy.
std::vector<host_guard> host_guards(const std::set<std::string>& hostnames, int port,
                                    bool has_proxy);

oci::policy_size size_of(const std::vector<host_guard>& guards);

/// Without the proxy: the hostnames in the table that need a guard, as far as there is room.
std::set<std::string> hostnames_to_guard(const route_table& table, int port, oci::policy_size used,
                                         const oci::limits& limits);

} // namespace troupe::rules
