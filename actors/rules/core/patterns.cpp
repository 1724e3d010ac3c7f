#include "actors/rules/core/patterns.hpp"

#include "messages/base/collections.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

constexpr std::string_view operators = R"(\.*+?()[]{}|^$)";

bool consume(std::string_view& text, std::string_view start) {
  const bool is_there = text.starts_with(start);
  if (is_there)
    text.remove_prefix(start.size());
  return is_there;
}

/// Stops at the first operator. Only punctuation stands for itself after a backslash.
std::string consume_literal(std::string_view& pattern) {
  std::string literal;
  while (!pattern.empty()) {
    if (pattern.size() > 1 && pattern[0] == '\\'
        && std::ispunct(static_cast<unsigned char>(pattern[1])) != 0)
      pattern.remove_prefix(1);
    else if (operators.find(pattern[0]) != std::string_view::npos)
      break;
    literal += pattern[0];
    pattern.remove_prefix(1);
  }
  return literal;
}

bool has_all(const std::vector<value_match>& tests, const std::vector<value_match>& these) {
  return std::ranges::all_of(these, [&](const auto& test) { return contains(tests, test); });
}

} // namespace

std::optional<plain_test> reduce(std::string_view pattern) {
  const bool has_caret = consume(pattern, "^");
  const bool has_leading_any = consume(pattern, ".*");
  auto literal = consume_literal(pattern);
  const bool has_trailing_any = consume(pattern, ".*");
  const bool has_dollar = consume(pattern, "$");
  if (!pattern.empty())
    return std::nullopt;

  const bool is_open_at_start = has_leading_any || (has_dollar && !has_caret);
  const bool is_open_at_end = has_trailing_any || (has_caret && !has_dollar);
  if (!is_open_at_start && !is_open_at_end)
    return plain_test{match_type::exact, std::move(literal)};
  if (!is_open_at_start || literal.empty())
    return plain_test{match_type::starts_with, std::move(literal)};
  if (!is_open_at_end)
    return plain_test{match_type::ends_with, std::move(literal)};
  return std::nullopt;
}

std::vector<plain_test> path_tests(const route_match& match) {
  if (match.path_type != match_type::prefix)
    return {{match.path_type, match.path}};
  if (match.path == "/")
    return {{match_type::starts_with, "/"}};
  // A prefix matches whole segments.
  return {{match_type::exact, match.path}, {match_type::starts_with, match.path + "/"}};
}

bool passes(std::string_view text, const plain_test& test) {
  if (test.type == match_type::starts_with)
    return text.starts_with(test.text);
  return test.type == match_type::ends_with ? text.ends_with(test.text) : text == test.text;
}

bool covers(const plain_test& wide, const plain_test& narrow) {
  if (wide == plain_test{match_type::starts_with, "/"})
    return true;
  return (narrow.type == match_type::exact || narrow.type == wide.type)
         && passes(narrow.text, wide);
}

bool overlap(const plain_test& one, const plain_test& other) {
  const bool test_opposite_ends =
      one.type != other.type && one.type != match_type::exact && other.type != match_type::exact;
  return test_opposite_ends || covers(one, other) || covers(other, one);
}

bool overlap(const std::vector<plain_test>& ones, const std::vector<plain_test>& others) {
  for (const auto& one : ones)
    for (const auto& other : others)
      if (overlap(one, other))
        return true;
  return false;
}

bool paths_overlap(const route_match& one, const route_match& other) {
  return overlap(path_tests(one), path_tests(other));
}

bool shadows(const route_match& wide, const route_match& narrow) {
  const auto wide_paths = path_tests(wide);
  const auto is_covered = [&](const plain_test& path) {
    return std::ranges::any_of(wide_paths, [&](const auto& each) { return covers(each, path); });
  };
  return has_all(narrow.headers, wide.headers) && has_all(narrow.query, wide.query)
         && std::ranges::all_of(path_tests(narrow), is_covered);
}

} // namespace troupe::rules
