#pragma once

// The names that mark a load balancer as Troupe's.

#include <string>
#include <string_view>

namespace troupe::rules {

/// The tag that marks a load balancer as created for a Gateway. Its value is the Gateway's UID.
inline const std::string owner_tag = "troupe-gateway-uid";
inline constexpr std::string_view reserved_tag_prefix = "troupe-";

} // namespace troupe::rules
