#pragma once

// What an actor shows of its work, to whoever looks: the console, or the offline runtime.

#include "messages/base/object.hpp"

namespace troupe {

/// Where a step of a reconcile spends its time.
enum class step_kind : std::uint8_t { kubernetes, cloud, wait };

struct shown_condition {
  /// The part of the object that it is about, such as "listener http". Empty for the whole.
  symbol scope;
  condition state;
  /// Someone has to act; waiting will not mend it.
  bool is_problem = false;

  bool operator==(const shown_condition&) const = default;
};

/// The base of whatever more one kind of actor has to show. Readers find it by its type.
struct debug_state {
  debug_state() = default;
  debug_state(const debug_state&) = default;
  debug_state(debug_state&&) = default;
  debug_state& operator=(const debug_state&) = default;
  debug_state& operator=(debug_state&&) = default;
  virtual ~debug_state() = default;
};

} // namespace troupe
