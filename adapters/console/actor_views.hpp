#pragma once

#include "actors/runtime/registry.hpp"
#include "adapters/json/writer.hpp"

namespace troupe::console {

/// The namespace of the actor's object, or empty if it has none.
std::string_view namespace_of(const actor_facts& actor);

/// How long the present reconcile has taken, or else the last.
duration reconcile_time(const actor_facts& actor, wall_time now);

json::object actor_in_brief(const actor_facts& actor, std::size_t children, wall_time now);
json::value actor_in_full(const registry& actors, const actor_facts& actor, bool allows_actions,
                          wall_time now);

} // namespace troupe::console
