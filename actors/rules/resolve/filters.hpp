#pragma once

// Which of a rule's filters an OCI rule set can carry out at all. Whether it can do so beside the
// listener's other rules is for listener_rules.hpp to say.

#include "messages/route/rule.hpp"

#include <set>

namespace troupe::rules {

/// The field that keeps OCI from doing exactly what the filters ask, and why.
std::optional<std::string> obstacle_to_filters(const route_rule& rule);

/// Such as `X-Request-Id`.
std::string capitalized(std::string name);

/// The one that tells the fallback proxy where a request came in, which no route may set.
bool is_listener_header(const std::string& name);

/// With names in one spelling, so that rules that make the same edits compare equal.
std::set<header_edit> header_edits_of(const route_rule& rule);

/// Gives it the port that the Gateway API implies. OCI would keep the request's own.
redirect completed(redirect written, int listener_port);

} // namespace troupe::rules
