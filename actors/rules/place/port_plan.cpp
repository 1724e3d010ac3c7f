#include "actors/rules/place/port_plan.hpp"

#include <algorithm>

namespace troupe::rules {

std::vector<served_listener> port_plan::http_listeners() const {
  return filtered(listeners, [](const auto& each) { return each.spec->is_http(); });
}

bool port_plan::suits_http2() const {
  return std::ranges::all_of(
      tls, [](const auto& entry) { return rules::suits_http2(entry.second.cipher_suite); });
}

} // namespace troupe::rules
