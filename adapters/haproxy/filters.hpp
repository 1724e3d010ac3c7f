#pragma once

// A rule's filters, as the steps that a backend section takes.

#include "adapters/haproxy/steps.hpp"
#include "messages/route/lowered_rule.hpp"

namespace troupe::haproxy {

/// What HAProxy keeps free in each buffer, for the headers that it adds.
inline constexpr std::size_t rewrite_room = 32'768;

/// How a request came to a rule.
struct arrival {
  const route_match& match;
  int port = 0;
  bool is_secure = false;
  bool could_bypass = false;
};

/// Whether HTTP and HAProxy can do all that the rule and its backends ask. Only then may the two
/// functions below be called.
bool can_express(const proxy_rule& rule);

/// A redirect, if there is one, is the last of them.
steps steps_of(const proxy_rule& rule, const arrival& from);
steps steps_of(filter_list filters, const arrival& from);

} // namespace troupe::haproxy
