#pragma once

// A PUT replaces a whole routing policy. These let some routes change while others stay put.

#include "actors/rules/core/reachability.hpp"
#include "actors/rules/observed/names.hpp"

namespace troupe::rules {

/// The routes whose rules are not the same in both lists, those in only one included.
std::set<route_tag> changed_routes(const rule_list& wanted, const rule_list& observed);

/// Up to `most_routes` of `routes` that can change while all others keep their rules, and the
/// policy stays within its limits. A route that is held back may still take its old room. Those
/// that shrink go first, and then those whose last rule ranks highest, since the rules below rely
/// on their guards.
std::vector<route_tag> changes_that_fit(std::vector<route_tag> routes, std::size_t most_routes,
                                        const rule_list& wanted, const rule_list& observed,
                                        const oci::limits& limits);

/// The wanted rules, except that each route in `held` keeps the rules that it has now.
rule_list merge_rules(const rule_list& wanted, const rule_list& observed,
                      const std::set<route_tag>& held, const std::string& default_set);

/// Whether some rule that belongs to no route is new, other than the placeholder.
bool adds_unowned_rules(const rule_list& wanted, const rule_list& observed);

/// While held routes take the room, the ends of new listeners have to wait for it too.
void postpone_listener_ends(rule_list& merged, const rule_list& observed,
                            const oci::limits& limits);

/// Whether the end of a new listener stands ahead of a rule that a held route has kept, and so may
/// take that rule's requests.
bool cuts_off_held_rules(const rule_list& merged, const rule_list& wanted,
                         const rule_list& observed);

/// Whether a rule goes while another, which may be meant to take its requests, is held back.
bool removes_ahead_of_held_rules(const rule_list& merged, const rule_list& wanted,
                                 const rule_list& observed);

} // namespace troupe::rules
