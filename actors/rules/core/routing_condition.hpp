#pragma once

// A condition of OCI's routing policy language, as a tree.

#include "actors/rules/core/http_request.hpp"
#include "actors/rules/core/patterns.hpp"
#include "messages/oci/limits.hpp"

namespace troupe::rules {

/// One comparison of a part of the request with a constant.
struct condition_test {
  enum class part : std::uint8_t {
    path,
    /// Any of a header's values may pass.
    header,
    first_header_value,
    query_parameter,
  };

  part subject = part::path;
  /// The header's or the parameter's name.
  std::string name;
  /// The value must be quotable, since the language has no escapes.
  plain_test test;
  bool ignores_case = false;
  bool is_negated = false;
};

/// A test, or a group of conditions.
struct routing_condition {
  enum class form : std::uint8_t { test, any, all };

  form is = form::all;
  std::vector<routing_condition> operands;
  condition_test test;
};

/// A group holds this many operands at most.
inline constexpr std::size_t operands_per_group = 5;
/// A printed condition holds this many characters at most.
inline constexpr std::size_t longest_condition = 4096;

routing_condition single(condition_test test);
routing_condition any_of(std::vector<routing_condition> operands);
routing_condition all_of(std::vector<routing_condition> operands);

/// The text to send to OCI.
std::string print(const routing_condition& condition);

/// How much of a routing policy's allowance the condition takes.
std::size_t cost(const routing_condition& condition);
oci::policy_size size_as_rule(const routing_condition& condition);

/// Whether OCI accepts a condition of this width and depth.
bool fits(const routing_condition& condition);

/// Whether OCI would find that the request meets the condition.
bool evaluate(const routing_condition& condition, const http_request& request);

} // namespace troupe::rules
