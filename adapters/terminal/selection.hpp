#pragma once

// From what was typed to the API's own spelling.

#include "adapters/terminal/console_client.hpp"

#include <array>

namespace troupe::terminal {

inline const std::vector<std::string> actor_states{
    "starting", "idle", "reconciling", "backing_off", "held", "restarting", "quarantined"};

struct sort_order {
  /// The API's name.
  std::string_view field;
  /// As the table's heading has it.
  std::string_view label;
  /// The key that chooses it in `top`, if any.
  char key = 0;
  bool is_descending = false;
};

inline constexpr std::array<sort_order, 9> sort_orders{{{"id", "actor", 'a'},
                                                        {"kind", "kind"},
                                                        {"namespace", "namespace"},
                                                        {"state", "state", 's'},
                                                        {"mailbox", "mailbox", 'm', true},
                                                        {"reconciles", "reconciles", 'r', true},
                                                        {"errors", "errors", 'e', true},
                                                        {"restarts", "restarts", 'x', true},
                                                        {"reconcileMs", "time", 't', true}}};

std::vector<std::string> sort_labels();

/// A filter that has been checked. Only the console knows the kinds, so `kind` is still as typed.
struct selection {
  std::string kind;
  std::string ns;
  std::string state;
  sort_order order;

  static result<selection> from(const actor_filter& typed, std::string_view default_sort);

  query parameters(json::view overview) const;
};

/// The kind in the overview that `typed` means, in any case or in the plural.
std::optional<std::string> find_kind(const std::string& typed, json::view overview);

} // namespace troupe::terminal
