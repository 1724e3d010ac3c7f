#pragma once

// What following the specification would change, on a load balancer that oke-gateway-api made.

#include "adapters/takeover/recognition.hpp"

namespace troupe::takeover {

/// Each rule that OCI serves now and would no longer serve, and why.
std::vector<std::string> losses_in(const existing_setup& found, const takeover_plan& next);

/// Each way in which what goes on being served would behave otherwise.
std::vector<std::string> changes_in(const existing_setup& found, const takeover_plan& next);

/// One rule of an old policy, or one old listener that carries streams.
struct old_rule {
  const oci::listener& spec;
  std::string name;
  const oci::backend_set& set;
  /// The origin's source is null if no route accounts for it.
  rule_origin origin;

  /// Names the rule, such as "HTTPRoute shop/cart, rule 0, on listener http".
  std::string describe() const;
};

/// The old controller's rules, in OCI's order. A rule whose set is empty serves nothing, and is
/// left out.
std::vector<old_rule> rules_in_service(const existing_setup& found, const name_aliases& aliases);

} // namespace troupe::takeover
