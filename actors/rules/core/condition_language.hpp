#pragma once

// Gateway API matches, as conditions of OCI's routing policy language.

#include "actors/rules/core/routing_condition.hpp"
#include "messages/oci/configuration.hpp"
#include "messages/route/reason.hpp"

namespace troupe::rules {

/// What keeps OCI from testing this normalized match exactly, if anything does.
std::optional<reason> why_oci_cannot_test(const route_match& match);

/// For a match that OCI can test: why it may still answer otherwise than the proxy, if it may.
std::optional<reason> why_oci_may_differ(const route_match& match);

/// A match that OCI can test, and that takes every request that this normalized one does.
route_match widened(route_match match);

/// The plainest match that takes all that this one does, which OCI can test: one test of the path,
/// for at most `length` bytes of its start.
route_match plainest(route_match match, std::size_t length = std::string::npos);

/// OCI must be able to test `match`. `port` is the listener's.
routing_condition to_condition(const std::string& hostname, int port, const route_match& match);

/// Conditions that between them take each Host that has another port than this, or an empty one.
/// The language cannot find a colon, so they take whatever else ends in a digit too.
std::vector<routing_condition> unusual_port_conditions(int port);

/// Takes the hostname's hosts when they are written with a final dot, as `to_condition` does not.
routing_condition final_dot_condition(const std::string& hostname, int port);

/// OCI reports the health of a set only if some rule leads to it. A probe is such a rule, with a
/// condition that no request meets.
routing_condition probe_condition(const std::string& set_name);
bool is_probe(const oci::routing_rule& rule);

} // namespace troupe::rules
