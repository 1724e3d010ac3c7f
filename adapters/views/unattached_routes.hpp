#pragma once

// Objects that never reached a load balancer, and so are in no route table. They are the commonest
// reason for a request to go astray.

#include "actors/rules/explain/explanation.hpp"
#include "actors/runtime/debug_state.hpp"

namespace troupe::views {

/// What the actor of any object has to say of it.
struct unattached_route {
  shared<object> subject;
  std::string remark;
  std::vector<shown_condition> conditions;
};

/// Adds the routes that would have matched. If no listener took the request, it adds what is wrong
/// with Gateways too.
void add_unattached_routes(rules::explanation& told, const rules::http_request& request,
                           const std::vector<unattached_route>& all);

} // namespace troupe::views
