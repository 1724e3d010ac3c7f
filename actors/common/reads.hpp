#pragma once

// The reads that several of the Gateway API's actors make.

#include "actors/rules/references.hpp"
#include "actors/runtime/context.hpp"

namespace troupe {

/// Of every kind.
task<std::vector<shared<route>>> select_routes(context& self, std::string term);

task<string_map> labels_of_namespace(context& self, std::string name);

/// Whether the Gateway's `allowedListeners` takes the set.
task<bool> allows_set(context& self, shared<gateway> parent, shared<listener_set> set);
task<std::vector<shared<listener_set>>> select_allowed_sets(context& self, shared<gateway> parent);

/// Null unless the Gateway exists and is this controller's.
task<shared<gateway>> find_our_gateway(context& self, object_key key, std::string controller_name);

/// What no grant allows is not read.
task<result<rules::referents>> load_referents(context& self, std::vector<rules::reference> refs);

} // namespace troupe
