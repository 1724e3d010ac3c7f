#pragma once

// Gateway API matches, written in OCI's routing policy language.

#include "messages/oci/configuration.hpp"
#include "messages/route/match.hpp"

namespace troupe::rules {

/// OCI documents no way to escape a quote or a backslash, so text that holds one is never sent.
bool is_quotable(std::string_view text);

/// The field that keeps OCI from testing this match exactly, and why; or nothing if it can.
std::optional<std::string> obstacle_to(const route_match& match);

/// The match as the Gateway API reads it: a prefix without its trailing slash, and only the first
/// of several tests of one header or query parameter. Patterns are reduced where OCI can test that.
route_match normalized(route_match match);

/// `match` is normalized and has no obstacle. `port` is the listener's.
std::string to_condition(const std::string& hostname, int port, const route_match& match);

/// A match that OCI can test, and that takes every request that this normalized one does.
route_match widened(route_match match);

/// Between them they take each Host that has another port than this. The language cannot find a
/// colon, so they take whatever else ends in a digit too.
std::vector<std::string> unusual_port_conditions(int port);

/// OCI reports the health of a set only if some rule leads to it. A probe is such a rule, with a
/// condition that no request meets.
std::string probe_condition(const std::string& set_name);
bool is_probe(const oci::routing_rule& rule);

/// How much of a policy's allowance a condition takes.
std::size_t count_tests(std::string_view condition);

} // namespace troupe::rules
