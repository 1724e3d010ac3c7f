#include "actors/rules/core/normalize.hpp"

#include "actors/rules/core/patterns.hpp"
#include "messages/base/http_text.hpp"

#include <set>

namespace troupe::rules {
namespace {

void keep_first_of_each_name(std::vector<value_match>& tests) {
  std::set<std::string> seen;
  std::vector<value_match> kept;
  for (auto& test : tests)
    if (seen.insert(test.name).second)
      kept.push_back(std::move(test));
  tests = std::move(kept);
}

void reduce_path(route_match& match) {
  auto plain =
      match.path_type == match_type::regular_expression ? reduce(match.path) : std::nullopt;
  if (!plain)
    return;
  if (plain->type == match_type::starts_with && (plain->text.empty() || plain->text == "/"))
    plain = {match_type::prefix, "/"};
  match.path_type = plain->type;
  match.path = std::move(plain->text);
}

void reduce_values(std::vector<value_match>& tests, bool can_test_ends) {
  for (auto& test : tests) {
    auto plain = test.type == match_type::regular_expression ? reduce(test.value) : std::nullopt;
    if (plain && (plain->type == match_type::exact || (can_test_ends && !plain->text.empty())))
      test = {test.name, std::move(plain->text), plain->type};
  }
}

} // namespace

route_match normalized(route_match match) {
  if (match.path_type == match_type::prefix && match.path.size() > 1 && match.path.ends_with('/'))
    match.path.pop_back();
  for (auto& header : match.headers)
    header.name = to_lower(header.name);
  keep_first_of_each_name(match.headers);
  keep_first_of_each_name(match.query);
  reduce_path(match);
  reduce_values(match.headers, true);
  reduce_values(match.query, false);
  return match;
}

} // namespace troupe::rules
