#pragma once

// The part of diff that orders writes to listeners, hostnames and rule sets.

#include "actors/rules/diff/planned_write.hpp"
#include "actors/rules/observed/comparison.hpp"

namespace troupe::rules {

/// Hostnames, and the rule sets that no listener uses yet. Neither touches traffic.
std::vector<oci::write> listener_part_writes(const comparison& state);

/// A rule that turns into a redirect, or gains a header edit, needs that in place before its policy
/// changes; one that loses it needs the policy first. So what only adds goes before.
enum class write_phase : std::uint8_t { before_policies, after_policies };

/// The writes that OCI would accept now, in the order that keeps each host served: new listeners
/// come before a change to the one that their hosts meet until then.
std::vector<planned_write> listener_writes(const comparison& state, write_phase when);

/// For each port that is to lead to the fallback proxy and has no routing policy in force: the
/// listeners that it lacks, and all that they refer to.
std::map<int, std::set<std::string>> targets_to_open_ports(const comparison& state);

/// The listeners that are no longer wanted, but whose hosts would meet the wrong certificate or
/// rules without them. None is spared if its room is needed.
std::set<std::string> listeners_to_spare(const comparison& state);

/// OCI refuses a GRPC listener whose policy holds such a rule.
bool leads_to_plaintext(const oci::routing_rule& rule, const oci::configuration& config);

/// The listener, and its certificate, hostnames and rule sets.
std::vector<std::string> targets_of(const oci::listener& listener);

std::size_t count_rule_set_rules(const oci::configuration& config);

} // namespace troupe::rules
