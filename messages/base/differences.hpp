#pragma once

#include <vector>

namespace troupe {

/// The keys that only one of two sorted maps has, or whose values differ, in order. It takes one
/// pass over both and looks nothing up.
template <class Map>
auto differing_keys(const Map& one, const Map& other) {
  std::vector<typename Map::key_type> keys;
  auto left = one.begin();
  auto right = other.begin();
  while (left != one.end() || right != other.end()) {
    if (left != one.end() && right != other.end() && left->first == right->first) {
      if (!(left->second == right->second))
        keys.push_back(left->first);
      ++left;
      ++right;
    } else if (right == other.end() || (left != one.end() && left->first < right->first)) {
      keys.push_back((left++)->first);
    } else {
      keys.push_back((right++)->first);
    }
  }
  return keys;
}

} // namespace troupe
