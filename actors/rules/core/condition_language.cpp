#include "actors/rules/core/condition_language.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/regex.hpp"
#include "messages/oci/forwarded_headers.hpp"
#include "messages/proxy/listener_header.hpp"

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

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char letter) { return letter <= '~'; });
}

bool is_set_by_oci(const value_match& header) {
  return oci::is_forwarded_header(header.name) || capitalized(header.name) == listener_header;
}

/// Such a header is about one hop, or has a name that OCI may drop.
bool may_not_reach_backend(const value_match& header) {
  static const std::set<std::string> hop_by_hop{
      "connection", "expect", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"};
  return hop_by_hop.contains(header.name) || header.name.starts_with("proxy-")
         || header.name.starts_with("x-forwarded-") || !is_made_of(header.name, "-_");
}

bool is_plain(const value_match& test) {
  return test.type != match_type::regular_expression && is_quotable(test.name)
         && is_quotable(test.value);
}

std::string field_of(std::string_view list, const value_match& test) {
  return fmt::format("{}[{}]", list, test.name);
}

reason why_not_plain(const value_match& test, std::string_view list, cause if_pattern) {
  return {test.type == match_type::regular_expression ? if_pattern : cause::unquotable_text,
          {field_of(list, test)}};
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

/// A match must fit beside a host, whichever listener its route meets.
bool has_room_for_values(const route_match& match) {
  return match.headers.size() + match.query.size() <= most_value_tests
         || fits(to_condition("a", 0, match));
}

/// And so must its text, beside the longest hostname and port.
bool has_room_for_text(const route_match& match) {
  static const std::string longest_hostname(253, 'a');
  return (match.headers.empty() && match.query.empty())
         || print(to_condition(longest_hostname, 65'535, match)).size() <= longest_condition;
}

/// Whether OCI finds the test true of every request that the proxy does.
bool can_guard_by_header(const value_match& header) {
  return is_plain(header) && is_ascii(header.value) && !is_set_by_oci(header)
         && !may_not_reach_backend(header);
}

/// The two may decode other characters differently.
bool can_guard_by_parameter(const value_match& parameter) {
  return is_plain(parameter) && is_made_of(parameter.name, "-._~")
         && is_made_of(parameter.value, "-._~");
}

bool can_guard_by_path(std::string_view text) {
  return is_quotable(text) && is_ascii(text);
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
  for (const auto& test : match.headers)
    if (is_set_by_oci(test))
      return reason{cause::forwarded_header, {field_of("headers", test)}};
  if (!has_room_for_text(match))
    return reason{cause::too_long_values, {std::to_string(longest_condition)}};
  return std::nullopt;
}

std::optional<reason> why_oci_may_differ(const route_match& match) {
  if (!is_ascii(match.path))
    return reason{cause::text_beyond_ascii, {"path.value"}};
  if (!match.query.empty())
    return reason{cause::repeated_query_key, {field_of("queryParams", match.query.front())}};
  for (const auto& test : match.headers) {
    if (may_not_reach_backend(test))
      return reason{cause::header_lost_on_the_way, {field_of("headers", test)}};
    if (!is_ascii(test.value))
      return reason{cause::text_beyond_ascii, {field_of("headers", test)}};
    if (test.type != match_type::exact)
      return reason{cause::header_end, {field_of("headers", test)}};
  }
  return std::nullopt;
}

route_match widened(route_match match) {
  match.method.clear();
  if (match.path_type == match_type::regular_expression || !can_guard_by_path(match.path)) {
    auto start = match.path_type == match_type::regular_expression ? certain_prefix_of(match.path)
                 : match.path_type == match_type::ends_with        ? std::string{}
                                                                   : match.path;
    while (!can_guard_by_path(start))
      start.pop_back();
    const bool narrows = start.size() > 1;
    match.path = narrows ? start : "/";
    match.path_type = narrows ? match_type::starts_with : match_type::prefix;
  }
  std::erase_if(match.headers, std::not_fn(can_guard_by_header));
  std::erase_if(match.query, std::not_fn(can_guard_by_parameter));
  while (!has_room_for_values(match) || !has_room_for_text(match))
    (match.query.empty() ? match.headers : match.query).pop_back();
  return match;
}

route_match plainest(route_match match, std::size_t length) {
  if (match.path_type == match_type::ends_with
      || (match.path_type == match_type::exact && match.path.size() < length))
    return {std::move(match.path), match.path_type};
  match.path.resize(std::min(match.path.size(), length));
  return match.path.size() > 1 ? route_match{std::move(match.path), match_type::starts_with}
                               : route_match{};
}

routing_condition to_condition(const std::string& hostname, int port, const route_match& match) {
  auto values = value_conditions(match);
  condition_list operands;
  if (!hostname.empty())
    operands.push_back(host_condition(hostname, port));
  const bool takes_any_path = match.path_type == match_type::prefix && match.path == "/";
  if (!takes_any_path || (operands.empty() && values.empty()))
    operands.push_back(path_condition(match));
  // A path of one test can join a group of values, and so leave room for another group.
  if (values.size() > most_value_tests && !operands.empty() && operands.back().operands.empty()) {
    values.push_back(std::move(operands.back()));
    operands.pop_back();
  }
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
  conditions.push_back(all_of({single(first_host({match_type::ends_with, ":"}))}));
  return conditions;
}

routing_condition final_dot_condition(const std::string& hostname, int port) {
  return host_condition(hostname + ".", port);
}

routing_condition probe_condition(const std::string& set_name) {
  const plain_test path{match_type::exact, "/" + set_name};
  return all_of({single({.test = path}), single({.test = path, .is_negated = true})});
}

bool is_probe(const oci::routing_rule& rule) {
  return rule.condition.find(rule.backend_set) != std::string::npos
         && rule.condition == print(probe_condition(rule.backend_set));
}

} // namespace troupe::rules
