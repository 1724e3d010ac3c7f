#include "actors/rules/observed/comparison.hpp"

#include "actors/rules/core/reachability.hpp"

#include <algorithm>

namespace troupe::rules {

bool is_filled(const comparison& state, const std::string& set_name) {
  const auto present = state.observed.backend_sets.find(set_name);
  if (present == state.observed.backend_sets.end())
    return false;
  const auto& wanted = state.wanted.backend_sets.at(set_name).backends;
  return wanted.empty() || std::ranges::any_of(wanted, [&](const oci::backend& each) {
           return has_endpoint(present->second.backends, each);
         });
}

std::size_t room_in(const comparison& state, const std::string& set_name) {
  auto room = state.limits.backends;
  for (const auto& [name, other] : state.observed.backend_sets)
    if (name != set_name)
      room -= std::min(room, other.backends.size());
  return room;
}

bool lacks_room(const comparison& state, const std::string& set_name) {
  if (!state.observed.backend_sets.contains(set_name))
    return state.observed.backend_sets.size() >= state.limits.backend_sets;
  return !is_filled(state, set_name) && room_in(state, set_name) == 0;
}

} // namespace troupe::rules
