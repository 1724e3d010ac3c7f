#pragma once

// How a load balancer's rules are split between OCI and the fallback proxy, for people to read.

#include "actors/rules/compile/desired_state.hpp"
#include "adapters/json/writer.hpp"

namespace troupe::views {

struct served_rule {
  route_id route;
  std::size_t index = 0;
  /// `oci` or `proxy`; empty if it takes no request.
  std::string server;
  std::string reason;
  bool is_guarded = false;
};

/// But for its stage, it is empty unless the proxy is on.
struct proxy_split {
  rules::fallback_stage stage = rules::fallback_stage::off;
  /// The rules of HTTPRoutes and GRPCRoutes, by route.
  std::vector<served_rule> all_rules;
  /// The default set, which holds the proxy's pods; and the certificate that OCI checks them by.
  std::string backend_set;
  std::string authority;
  std::size_t pods = 0;
  /// Why some pod has not said what it has loaded.
  std::string failure_message;
  /// The routing rules that are guards, by name and condition.
  std::set<std::pair<std::string, std::string>> guards;

  bool is_on() const { return stage == rules::fallback_stage::on; }
};

/// `state` is what `known` comes to.
proxy_split split_of(const rules::snapshot& known, const rules::assessment& state);

/// As JSON has it.
const char* name_of(rules::fallback_stage stage);

/// The proxy's state, or null unless it is on.
json::value encode_proxy(const proxy_split& split);
json::object encode_rule(const served_rule& rule);
json::value encode_rules(const proxy_split& split);

} // namespace troupe::views
