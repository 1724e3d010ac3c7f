#include "actors/rules/core/condition_language.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/regex.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace troupe::rules {
namespace {

using condition_list = std::vector<routing_condition>;

/// The host and the path take an operand each, and each of the others may be a group.
constexpr std::size_t most_value_tests = (operands_per_group - 2) * operands_per_group;

/// OCI documents no way to escape a quote or a backslash, so text that holds one is never sent.
bool is_quotable(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char letter) {
    return letter == '\'' || letter == '"' || letter == '\\' || letter < ' ' || letter == 0x7f;
  });
}

bool is_plain(const value_match& test) {
  return test.type != match_type::regular_expression && is_quotable(test.name)
         && is_quotable(test.value);
}

reason why_not_plain(const value_match& test, std::string_view list, cause if_pattern) {
  return {test.type == match_type::regular_expression ? if_pattern : cause::unquotable_text,
          {fmt::format("{}[{}]", list, test.name)}};
}

condition_test first_host(plain_test test, bool ignores_case = false) {
  return {condition_test::part::first_header_value, "host", std::move(test), ignores_case};
}

/// Host keeps the port that the client sent. After an exact name any port can be allowed for, but
/// after a wildcard only a known one can: the language has no "contains".
routing_condition host_condition(const std::string& hostname, int port) {
  if (!is_wildcard(hostname))
    return any_of(
        {single({condition_test::part::header, "host", {match_type::exact, hostname}, true}),
         single(first_host({match_type::starts_with, hostname + ":"}, true))});
  const auto suffix = hostname.substr(1);
  return any_of(
      {single(first_host({match_type::ends_with, suffix}, true)),
       single(first_host({match_type::ends_with, fmt::format("{}:{}", suffix, port)}, true))});
}

routing_condition path_condition(const route_match& match) {
  auto tests =
      map_to_vector(path_tests(match), [](const auto& test) { return single({.test = test}); });
  return tests.size() == 1 ? tests.front() : any_of(std::move(tests));
}

condition_list value_conditions(const route_match& match) {
  using enum condition_test::part;
  condition_list tests;
  tests.reserve(match.headers.size() + match.query.size());
  for (const auto& [name, value, type] : match.headers)
    tests.push_back(
        single({type == match_type::exact ? header : first_header_value, name, {type, value}}));
  for (const auto& [name, value, type] : match.query)
    tests.push_back(single({query_parameter, name, {type, value}}));
  return tests;
}

/// The tests of values go into groups of their own if they do not fit beside the other operands.
routing_condition joined(condition_list operands, condition_list values) {
  const bool needs_groups = operands.size() + values.size() > operands_per_group;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (needs_groups && index % operands_per_group == 0)
      operands.push_back(all_of({}));
    (needs_groups ? operands.back().operands : operands).push_back(std::move(values[index]));
  }
  const bool is_one_group = operands.size() == 1 && !operands.front().operands.empty();
  return is_one_group ? operands.front() : all_of(std::move(operands));
}

/// A match must fit beside a host and a path, whichever listener its route meets.
bool has_room_for_values(const route_match& match) {
  return fits(joined({single({}), single({})}, value_conditions(match)));
}

} // namespace

std::optional<reason> why_oci_cannot_test(const route_match& match) {
  if (!match.method.empty())
    return reason{cause::method_match};
  if (match.path_type == match_type::regular_expression)
    return reason{cause::path_pattern};
  if (!is_quotable(match.path))
    return reason{cause::unquotable_text, {"path.value"}};
  if (!has_room_for_values(match))
    return reason{cause::too_many_values, {std::to_string(most_value_tests)}};
  for (const auto& test : match.headers)
    if (!is_plain(test))
      return why_not_plain(test, "headers", cause::header_pattern);
  for (const auto& test : match.query)
    if (!is_plain(test))
      return why_not_plain(test, "queryParams", cause::query_pattern);
  return std::nullopt;
}

route_match widened(route_match match) {
  match.method.clear();
  if (match.path_type == match_type::regular_expression || !is_quotable(match.path)) {
    auto start = match.path_type == match_type::regular_expression ? certain_prefix_of(match.path)
                 : match.path_type == match_type::ends_with        ? std::string{}
                                                                   : match.path;
    while (!is_quotable(start))
      start.pop_back();
    const bool narrows = start.size() > 1;
    match.path = narrows ? start : "/";
    match.path_type = narrows ? match_type::starts_with : match_type::prefix;
  }
  std::erase_if(match.headers, std::not_fn(is_plain));
  std::erase_if(match.query, std::not_fn(is_plain));
  while (!has_room_for_values(match))
    (match.query.empty() ? match.headers : match.query).pop_back();
  return match;
}

routing_condition to_condition(const std::string& hostname, int port, const route_match& match) {
  auto values = value_conditions(match);
  condition_list operands;
  if (!hostname.empty())
    operands.push_back(host_condition(hostname, port));
  const bool takes_any_path = match.path_type == match_type::prefix && match.path == "/";
  if (!takes_any_path || (operands.empty() && values.empty()))
    operands.push_back(path_condition(match));
  return joined(std::move(operands), std::move(values));
}

std::vector<routing_condition> unusual_port_conditions(int port) {
  auto other_port = first_host({match_type::ends_with, fmt::format(":{}", port)});
  other_port.is_negated = true;
  condition_list conditions;
  for (const std::string_view digits : {"01234", "56789"}) {
    condition_list endings;
    for (const char digit : digits)
      endings.push_back(single(first_host({match_type::ends_with, {digit}})));
    conditions.push_back(all_of({single(other_port), any_of(std::move(endings))}));
  }
  return conditions;
}

routing_condition probe_condition(const std::string& set_name) {
  const plain_test path{match_type::exact, "/" + set_name};
  return all_of({single({.test = path}), single({.test = path, .is_negated = true})});
}

bool is_probe(const oci::routing_rule& rule) {
  return rule.condition == print(probe_condition(rule.backend_set));
}

} // namespace troupe::rules
