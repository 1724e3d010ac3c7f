#include "adapters/terminal/selection.hpp"

#include "adapters/system/spelling.hpp"
#include "adapters/system/text.hpp"
#include "adapters/terminal/layout.hpp"

#include <fmt/core.h>

namespace troupe::terminal {
namespace {

std::string letters_of(std::string_view word) {
  std::string letters;
  for (const unsigned char letter : word)
    if (letter != '-' && letter != '_' && letter != ' ')
      letters += static_cast<char>(std::tolower(letter));
  return letters;
}

bool is_same_word(std::string_view one, std::string_view other) {
  return letters_of(one) == letters_of(other);
}

failure not_one_of(std::string_view flag, const std::vector<std::string>& choices,
                   std::string_view typed) {
  return {fault::rejected,
          fmt::format("{} takes one of {}; not \"{}\"{}", flag, joined(choices, ", "),
                      printable(typed), suggestion(typed, views_of(choices)))};
}

result<std::string> find_state(const std::string& typed) {
  if (typed.empty())
    return typed;
  for (const auto& state : actor_states)
    if (is_same_word(typed, state))
      return state;
  return not_one_of("--state", actor_states, typed);
}

result<sort_order> find_order(std::string_view typed) {
  for (const auto& order : sort_orders)
    if (is_same_word(typed, order.field) || is_same_word(typed, order.label))
      return order;
  return not_one_of("--sort", sort_labels(), typed);
}

} // namespace

std::vector<std::string> sort_labels() {
  return map_to_vector(sort_orders, [](const sort_order& each) { return std::string{each.label}; });
}

result<selection> selection::from(const actor_filter& typed, std::string_view default_sort) {
  const auto state = find_state(typed.state);
  if (!state)
    return state.error();
  const auto order = find_order(typed.sort.empty() ? default_sort : typed.sort);
  if (!order)
    return order.error();
  return selection{typed.kind, typed.ns, *state, *order};
}

query selection::parameters(json::view overview) const {
  return {{"kind", find_kind(kind, overview).value_or(kind)},
          {"namespace", ns},
          {"state", state},
          {"sort", std::string{order.field}},
          {"order", order.is_descending ? "desc" : "asc"}};
}

std::optional<std::string> find_kind(const std::string& typed, json::view overview) {
  for (const auto& each : overview["kinds"].items()) {
    auto kind = each["kind"].text();
    for (const auto* ending : {"", "s", "es"})
      if (is_same_word(typed, kind + ending))
        return kind;
    if (kind.ends_with('y') && is_same_word(typed, kind.substr(0, kind.size() - 1) + "ies"))
      return kind;
  }
  return std::nullopt;
}

} // namespace troupe::terminal
