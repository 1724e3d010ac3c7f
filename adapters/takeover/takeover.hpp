#pragma once

// Taking over from gemyago/oke-gateway-api. All that Troupe knows of that project is in this
// folder, but for the name of its UDP annotation in the route codec. Only the wiring includes it.

#include "actors/common/gateway_options.hpp"
#include "actors/runtime/options.hpp"
#include "adapters/kubernetes/codec.hpp"
#include "adapters/takeover/purpose.hpp"

namespace troupe::takeover {

/// Call it before `add_gateway_api`.
void enable(runtime_options& runtime, gateway_options& options, purpose why);

/// For the fallback proxy, which serves a Gateway only once the controller has recorded it.
void answer_to_old_names(gateway_options& options);

std::vector<kubernetes::codec> codecs();

} // namespace troupe::takeover
