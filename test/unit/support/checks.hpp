#pragma once

#include "test/support/testing.hpp"

#include "messages/base/object.hpp"
#include "messages/base/result.hpp"

#include <functional>

namespace troupe::testing {

using strings = std::vector<std::string>;

template <class T>
T copy_of(T value) {
  return value;
}

struct has_text {
  bool operator()(std::string_view text, std::string_view part) const {
    return text.find(part) != std::string_view::npos;
  }
};

struct lacks {
  bool operator()(std::string_view text, std::string_view part) const {
    return !has_text{}(text, part);
  }
};

/// Ends the suite if the call failed.
template <class T>
T value_of(result<T> outcome) {
  if (!outcome)
    CAF_FAIL("the call failed: " << to_string(outcome.error()));
  return std::move(*outcome);
}

/// Ends the suite if the call succeeded.
template <class T>
failure error_of(const result<T>& outcome) {
  if (outcome)
    CAF_FAIL("the call did not fail");
  return outcome.error();
}

template <class Map>
auto keys_of(const Map& entries) {
  std::vector<typename Map::key_type> keys;
  keys.reserve(entries.size());
  for (const auto& entry : entries)
    keys.push_back(entry.first);
  return keys;
}

/// An environment that holds these variables and no others.
inline std::function<std::string(const std::string&)> only(string_map variables = {}) {
  return [variables = std::move(variables)](const std::string& name) {
    return variables.contains(name) ? variables.at(name) : "";
  };
}

} // namespace troupe::testing

// CAF's own checks hold their operands by reference, which dangles for `f().at(0)`, and cannot take
// a braced list.
#define CHECK_EQUAL(got, ...) CAF_CHECK_EQUAL(copy_of(got), copy_of(__VA_ARGS__))
#define CHECK_CONTAINS(text, part) CAF_CHECK_FUNC(has_text, copy_of(text), copy_of(part))
#define CHECK_LACKS(text, part) CAF_CHECK_FUNC(lacks, copy_of(text), copy_of(part))
