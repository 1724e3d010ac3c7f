#pragma once

// A TrafficPolicy, as the record that lua/policies.lua enforces.

#include "adapters/haproxy/records.hpp"
#include "messages/boards/policy_report.hpp"

namespace troupe::haproxy {

lua_table record_of(const policy_report& policy);

/// A set of headers' names for lua/identity.lua, which takes `_` for `-`.
std::string header_set_of(const std::set<std::string>& names);

} // namespace troupe::haproxy
