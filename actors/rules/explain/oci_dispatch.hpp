#pragma once

// Whether OCI serves a request itself or hands it to the fallback proxy, which is on.

#include "actors/rules/compile/compile.hpp"
#include "actors/rules/compile/desired_state.hpp"
#include "actors/rules/explain/explanation.hpp"

namespace troupe::rules {

struct oci_dispatch {
  taken_by via = taken_by::default_set;
  std::string reason;

  bool leads_to_proxy() const { return via != taken_by::rule; }
};

/// The first rule of the port's routing policy, as it is compiled, that the request meets.
std::optional<compiled_rule> rule_taking(const http_request& request, const assessment& state);

/// `taken` is that rule.
oci_dispatch dispatch_of(const std::optional<compiled_rule>& taken, const desired_state& desired);

} // namespace troupe::rules
