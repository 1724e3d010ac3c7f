#include "actors/rules/core/routing_condition.hpp"

#include "messages/base/collections.hpp"
#include "messages/base/http_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using form = routing_condition::form;
using part = condition_test::part;

constexpr int deepest_group = 2;

std::string print_subject(const condition_test& test) {
  if (test.subject == part::path)
    return "http.request.url.path";
  if (test.subject == part::query_parameter)
    return fmt::format("http.request.url.query['{}']", test.name);
  return fmt::format("http.request.headers[(i '{}')]{}", test.name,
                     test.subject == part::first_header_value ? "[0]" : "");
}

const char* operator_for(match_type type) {
  if (type == match_type::exact)
    return "eq";
  return type == match_type::starts_with ? "sw" : "ew";
}

std::string print_test(const condition_test& test) {
  const auto quoted = "'" + test.test.text + "'";
  return fmt::format("{} {}{} {}", print_subject(test), test.is_negated ? "not " : "",
                     operator_for(test.test.type),
                     test.ignores_case ? "(i " + quoted + ")" : quoted);
}

bool fits_within(const routing_condition& condition, int depth) {
  return condition.is == form::test
         || (depth > 0 && condition.operands.size() <= operands_per_group
             && std::ranges::all_of(condition.operands, [&](const auto& operand) {
                  return fits_within(operand, depth - 1);
                }));
}

bool has_passing_value(const condition_test& test, const http_request& request) {
  if (test.subject == part::path)
    return passes(request.path, test.test);
  for (const auto& [name, value] :
       test.subject == part::query_parameter ? request.query : request.headers) {
    if (name != test.name)
      continue;
    if (test.ignores_case ? passes(to_lower(value), {test.test.type, to_lower(test.test.text)})
                          : passes(value, test.test))
      return true;
    if (test.subject == part::first_header_value)
      break;
  }
  return false;
}

} // namespace

routing_condition single(condition_test test) {
  return {form::test, {}, std::move(test)};
}

routing_condition any_of(std::vector<routing_condition> operands) {
  return {form::any, std::move(operands)};
}

routing_condition all_of(std::vector<routing_condition> operands) {
  return {form::all, std::move(operands)};
}

std::string print(const routing_condition& condition) {
  if (condition.is == form::test)
    return print_test(condition.test);

  return fmt::format("{}({})", condition.is == form::any ? "any" : "all",
                     join(map_to_vector(condition.operands, print), ", "));
}

std::size_t cost(const routing_condition& condition) {
  return condition.is == form::test ? 1 : sum_of(condition.operands, cost);
}

oci::policy_size size_as_rule(const routing_condition& condition) {
  return {static_cast<std::ptrdiff_t>(cost(condition)), 1};
}

bool fits(const routing_condition& condition) {
  return fits_within(condition, deepest_group);
}

bool evaluate(const routing_condition& condition, const http_request& request) {
  if (condition.is == form::test)
    return has_passing_value(condition.test, request) != condition.test.is_negated;
  const auto holds = [&](const auto& operand) { return evaluate(operand, request); };
  return condition.is == form::any ? std::ranges::any_of(condition.operands, holds)
                                   : std::ranges::all_of(condition.operands, holds);
}

} // namespace troupe::rules
