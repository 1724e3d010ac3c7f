#pragma once

// Seeded property tests. A property makes its choices with these, and fails by throwing.

#include <algorithm>
#include <string>
#include <vector>

namespace troupe::testing {

/// Empty if the property held. PROPERTY_RUNS=N in the environment runs it that often instead, and
/// shrinks a failing case, which can take minutes.
std::string counterexample(int runs, void (*property)());

void demand(bool is_met, const std::string& otherwise);

/// A failing case shrinks towards 0.
int below(int bound);

inline bool one_in(int count) {
  return below(count) == count - 1;
}

template <class T = std::string>
T one_of(const std::vector<T>& choices) {
  return choices.at(static_cast<std::size_t>(below(static_cast<int>(choices.size()))));
}

template <class T>
void shuffle(std::vector<T>& items) {
  for (int left = static_cast<int>(items.size()); left > 1; --left)
    std::iter_swap(items.begin() + left - 1, items.begin() + below(left));
}

} // namespace troupe::testing
