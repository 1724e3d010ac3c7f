#pragma once

#include "actors/rules/observed/observed_usage.hpp"
#include "messages/oci/limits.hpp"

namespace troupe::rules {

struct comparison {
  const oci::configuration& wanted;
  const oci::configuration& observed;
  const ownership& ours;
  const oci::limits& limits;
};

template <class Child>
bool is_as_wanted(const Child& wanted, const oci::by_name<Child>& observed) {
  const auto* const found = find_or_null(observed, wanted.name);
  return found != nullptr && *found == wanted;
}

/// Whether traffic sent to this wanted set would reach some wanted backend, or none is wanted.
bool is_filled(const comparison& state, const std::string& set_name);

/// How many backends OCI has room for in the set, before other sets shrink.
std::size_t room_in(const comparison& state, const std::string& set_name);

/// Whether OCI has no slot for this wanted set, or none for even one of its backends.
bool lacks_room(const comparison& state, const std::string& set_name);

} // namespace troupe::rules
