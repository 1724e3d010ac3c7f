#pragma once

// fill: the backends of each wanted set.

#include "actors/rules/observed/observed_usage.hpp"
#include "messages/oci/limits.hpp"

namespace troupe::rules {

/// For a set with no backends, why; for another, how it falls short of what its rule asks, if it
/// does.
using remarks_by_set = std::map<std::string, std::string>;

/// Gives each of `groups`' sets its backends. One whose endpoints are not known keeps those that it
/// has. If there are more than OCI can hold, the largest sets give way first.
remarks_by_set fill_backend_sets(oci::configuration& wanted,
                                 const std::map<std::string, backend_group>& groups,
                                 const backend_supply& supply, const oci::configuration& observed,
                                 const std::set<std::string>& fixed_sets,
                                 const oci::limits& limits);

/// Whether writing the set would drain or remove a backend that gets traffic now.
bool stops_traffic(const oci::backend_set& next, const oci::configuration& observed);

/// Cuts `backends` down to `room`, keeping first those that are `present` already.
void trim(std::set<oci::backend>& backends, std::size_t room,
          const std::set<oci::backend>& present);

} // namespace troupe::rules
