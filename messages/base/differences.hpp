#pragma once

#include <algorithm>
#include <map>
#include <memory>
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
    } else if (right == other.end()
               || (left != one.end() && one.key_comp()(left->first, right->first))) {
      keys.push_back((left++)->first);
    } else {
      keys.push_back((right++)->first);
    }
  }
  return keys;
}

/// Adds to a key's count of uses, which may take some away. A key with none is left out.
template <class Key>
void add_uses(std::map<Key, int>& uses, const Key& key, int more) {
  const auto found = uses.try_emplace(key).first;
  found->second += more;
  if (found->second == 0)
    uses.erase(found);
}

/// The pointers of `one` that `other` lacks. It follows none of them.
template <class T>
std::vector<std::shared_ptr<T>> only_in(const std::vector<std::shared_ptr<T>>& one,
                                        const std::vector<std::shared_ptr<T>>& other) {
  // An edit leaves most of a list as it was, at the start and at the end.
  const auto start = std::ranges::mismatch(one, other);
  const auto end = std::mismatch(one.rbegin(), std::reverse_iterator{start.in1}, other.rbegin(),
                                 std::reverse_iterator{start.in2});
  std::vector<T*> kept;
  for (auto each = start.in2; each != end.second.base(); ++each)
    kept.push_back(each->get());
  std::ranges::sort(kept);
  std::vector<std::shared_ptr<T>> found;
  std::copy_if(start.in1, end.first.base(), std::back_inserter(found),
               [&](const auto& each) { return !std::ranges::binary_search(kept, each.get()); });
  return found;
}

} // namespace troupe
