#pragma once

#include "actors/rules/explain/explanation.hpp"

namespace troupe::rules {

/// Tells where a TCP, UDP or TLS listener sends a connection that has this SNI.
void trace_stream(explanation& told, const served_listener& taker, const std::string& server_name,
                  const placement& placed, const backend_supply& supply, const names& naming);

} // namespace troupe::rules
