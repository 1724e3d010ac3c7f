#pragma once

// A full load balancer is no fault while the fallback proxy serves what has no room.

#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

/// The limits whose overflow the proxy takes, by the names of `count_slots`, each with the slots
/// that could not be freed by moving rules there. Empty unless the proxy is on.
std::map<std::string_view, std::size_t> count_pinned_slots(const placement& placed,
                                                           const oci::configuration& observed,
                                                           const names& naming);

} // namespace troupe::rules
