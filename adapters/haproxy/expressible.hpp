#pragma once

#include "messages/route/lowered_rule.hpp"

namespace troupe::haproxy {

/// What HAProxy keeps free in each buffer, for the headers that it adds.
inline constexpr std::size_t rewrite_room = 32'768;

/// Whether HTTP and HAProxy can do all that the rule and its backends ask.
bool can_express(const proxy_rule& rule);

} // namespace troupe::haproxy
