#pragma once

// What C++20 lacks for its own containers.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <vector>

namespace troupe {

template <class Map>
auto* find_or_null(const Map& map [[clang::lifetimebound]], const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

template <class Map>
auto find_or(const Map& map, const typename Map::key_type& key,
             typename Map::mapped_type otherwise) {
  const auto* const found = find_or_null(map, key);
  return found != nullptr ? *found : otherwise;
}

/// The empty value is one that is value-initialised, such as "", 0 or null.
template <class Map>
const auto& find_or_empty(const Map& map [[clang::lifetimebound]],
                          const typename Map::key_type& key) {
  static const typename Map::mapped_type empty{};
  const auto* const found = find_or_null(map, key);
  return found != nullptr ? *found : empty;
}

/// The first item whose `member` has that value, or null.
template <class Range>
auto* find_by(const Range& items [[clang::lifetimebound]], const auto& value, auto member) {
  const auto found = std::ranges::find(items, value, member);
  return found == items.end() ? nullptr : &*found;
}

template <class Member = std::identity>
bool contains(const auto& items, const auto& value, Member member = {}) {
  return std::ranges::find(items, value, member) != std::ranges::end(items);
}

auto map_to_vector(const auto& items, auto convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *items.begin()))>> converted;
  converted.reserve(items.size());
  for (const auto& each : items)
    converted.push_back(std::invoke(convert, each));
  return converted;
}

auto map_to_set(const auto& items, auto convert) {
  std::set<std::decay_t<decltype(std::invoke(convert, *items.begin()))>> converted;
  for (const auto& each : items)
    converted.insert(std::invoke(convert, each));
  return converted;
}

template <class Container>
Container filtered(Container items, auto keeps) {
  erase_if(items, std::not_fn(keeps));
  return items;
}

auto sum_of(const auto& items, auto amount) {
  std::decay_t<decltype(std::invoke(amount, *items.begin()))> sum{};
  for (const auto& each : items)
    sum += std::invoke(amount, each);
  return sum;
}

template <class T, class Range = std::vector<T>>
void append(std::vector<T>& items, const Range& more) {
  items.insert(items.end(), more.begin(), more.end());
}

std::string join(const auto& items, std::string_view separator) {
  return fmt::to_string(fmt::join(items, separator));
}

} // namespace troupe
