#pragma once

// The fallback proxy's side of attach and rank. It reads no Secret, so it cannot judge listeners
// wholly by itself, and takes the controller's word for those that are refused.

#include "actors/rules/listeners.hpp"
#include "actors/rules/rank.hpp"
#include "messages/proxy.hpp"

namespace troupe::rules {

/// `sets` are those that the Gateway allows.
gateway_intent intent_for_proxy(const gateway& subject,
                                const std::vector<shared<listener_set>>& sets);

/// Less the parents under which the controller has found its kind of route turned away.
std::vector<parent_ref> parents_for_proxy(const route& subject);

/// Without its name.
proxy_table table_for(std::vector<gateway_input> gateways);

} // namespace troupe::rules
