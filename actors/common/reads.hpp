#pragma once

// The reads that several of the Gateway API's actors make.

#include "actors/common/gateway_options.hpp"
#include "actors/rules/observed/holder.hpp"
#include "messages/boards/policy_report.hpp"

namespace troupe {

/// What an actor works out for fewer routes is so quick to work out again that it is not worth its
/// memory at rest.
inline constexpr std::size_t many_routes = 100;

/// Selects routes of every kind. Unless `are_alike` says otherwise, their status may be stale.
task<std::vector<shared<route>>> select_routes(context& self, std::string lookup,
                                               likeness are_alike = have_same_spec);

task<copy_on_write<string_map>> labels_of_namespace(context& self, std::string name);

/// The cluster is known by the UID of its namespace kube-system, which a restore does not carry
/// over.
task<rules::holder> find_holder(context& self, rules::names naming);

/// Whether the Gateway's `allowedListeners` takes the set.
task<bool> allows_set(context& self, shared<gateway> parent, shared<listener_set> set);
task<std::vector<shared<listener_set>>> select_allowed_sets(context& self, shared<gateway> parent);

struct our_gateway {
  /// The Gateway, or null unless it exists and is ours. Its listeners are marked for its `type`.
  shared<gateway> subject;
  std::string controller_name;
  balancer type = balancer::load_balancer;
  /// The Gateway is yet to be taken over, so status under it is not ours to write.
  bool is_held = false;
  bool can_pass_through = false;

  shared<listener_set> marked(shared<listener_set> set) const;
};

task<our_gateway> find_our_gateway(context& self, object_key key, shared<gateway_options> options);

/// The oldest Gateway on its load balancer decides.
task<bool> has_fallback(context& self, our_gateway parent, shared<gateway_options> options);

/// Whether a predecessor still holds a Gateway that is served under that name.
task<bool> is_held(context& self, shared<gateway> subject, std::string controller_name,
                   shared<gateway_options> options);

struct found_policies {
  policy_list reports;
  /// The first that has yet to report on its latest spec. Empty if all have.
  std::string awaited;
};

/// Adds the TrafficPolicies that name the target. One whose actor cannot report admits no one.
task<done> add_policies_of(context& self, object_id target, found_policies& found);

/// What no grant allows is not read. A failure to read one of the `dispensable` Secrets is no
/// failure of the whole.
task<result<rules::referents>> load_referents(context& self, std::vector<rules::reference> refs,
                                              std::set<object_key> dispensable = {});

} // namespace troupe
