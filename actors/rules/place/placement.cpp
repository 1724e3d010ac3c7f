#include "actors/rules/place/placement.hpp"

#include <algorithm>

namespace troupe::rules {

bool placed_route::probes(const std::string& set_name, const names& naming) const {
  return std::ranges::any_of(probed_rules, [&](std::size_t index) {
    return naming.backend_set(report->rules[index].backends.value()) == set_name;
  });
}

} // namespace troupe::rules
