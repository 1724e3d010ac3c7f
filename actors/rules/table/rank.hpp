#pragma once

// rank: one ordered route table for each port.

#include "actors/rules/table/gateway_input.hpp"

#include "messages/proxy/state.hpp"

namespace troupe::rules {

struct on_oci {};

/// OCI has no rule for the entry, unless it needs a guard.
struct on_proxy {
  boxed<reason> why;
  /// What OCI tests in order to send its requests to the proxy.
  boxed<route_match> guard;
  /// OCI has a probe for the rule's set here.
  bool is_probed = false;
};

/// The entry fails closed on this port, though there is nothing wrong with its rule.
struct suspended {
  reason why;
  /// It stands in for rules that its route is refused, and OCI holds it as no route's.
  bool is_guard = false;
};

/// One match of one rule, on one hostname.
struct table_entry {
  /// The hostname of the listener through which the route is attached.
  std::string listener_hostname;
  std::string hostname;
  route_match match;
  /// The route is null for the entry that ends a listener, so that what its routes leave does not
  /// spill into a less specific listener's.
  shared<route_report> route;
  std::size_t rule_index = 0;
  std::variant<on_oci, on_proxy, suspended> placement;
  /// The route's own hostname, by which it ranks. It may be wider than the listener's, or empty.
  std::string route_hostname;
  /// Those of its listener, and then those of its rule.
  policy_list policies;
  /// These five are set only where the fallback proxy is wanted; see bypasses.hpp.
  bool is_protected = false;
  bool is_protected_by_policy = false;
  bool could_bypass = false;
  bool could_bypass_by_host = false;
  /// It leads to the very Service of a rule with a policy that it lacks.
  bool could_bypass_policy = false;

  /// Each of these two is null if the entry is placed otherwise.
  const on_proxy* proxied() const { return std::get_if<on_proxy>(&placement); }
  const suspended* suspension() const { return std::get_if<suspended>(&placement); }
  bool is_guarded() const { return proxied() != nullptr && proxied()->guard; }

  const lowered_rule& rule() const { return route->rules[rule_index]; }
  /// The backends that OCI sends the entry's requests to, or null.
  const backend_group* backends() const {
    return std::holds_alternative<on_oci>(placement) && route && rule().backends ? &*rule().backends
                                                                                 : nullptr;
  }
};

/// The first entry that matches a request serves it.
using route_table = std::vector<table_entry>;

/// The entry has a route.
std::string describe_rule(const table_entry& entry);

struct served_listener {
  served_listener() = default;
  served_listener(const gateway_input* input, const listener* own);

  const gateway_input* gateway = nullptr;
  const listener* spec = nullptr;
  /// The index key of the Gateway or ListenerSet that it belongs to.
  symbol owner_key;

  bool takes(const route_report& route) const;
  policy_list policies() const;

  /// What a table of the proxy holds once it enforces those.
  generations policy_receipts() const;

  /// How the listener ends TLS, or null if it does not.
  const termination* tls_termination() const;
  /// It asks clients for a certificate, and does without.
  bool admits_any_client() const {
    return tls_termination() != nullptr && tls_termination()->admits_any_client;
  }
  /// The config's idle timeout in seconds, or 0 for the default. If the config sets none, the
  /// listener keeps what it has.
  std::optional<int> idle_timeout() const;
  /// `owner_key`, and the owner's generation.
  std::pair<symbol, std::int64_t> owner() const;
};

/// The routes that some of the listeners take, and that count, the oldest first.
std::vector<shared<route_report>> routes_on(const std::vector<served_listener>& listeners,
                                            bool (*counts)(const route_report&) = nullptr);

/// The hostnames of those that a wider one covers, and that therefore need an entry to end them.
std::vector<std::string> covered_hostnames(const std::vector<served_listener>& listeners);

struct ranking {
  /// Both kinds of route are served, so a GRPCRoute takes only what says that it is gRPC.
  bool mixes_kinds = false;
  /// The table has the matches that only the fallback proxy can test, too.
  bool has_proxy = false;
  /// The table has only the matches that OCI cannot test.
  bool is_of_dropped_matches = false;
};

/// The greater ranks first.
int standing_of(match_type path_type);

bool outranks(const table_entry& one, const table_entry& other);

/// For the listeners of one port. The order of the routes makes no difference.
route_table rank(const std::vector<served_listener>& listeners, ranking how = {});

/// For a TCP or TLS listener: the entry that gets the connections for each hostname.
route_table rank_streams(const served_listener& served);

/// The first rule of precedence that tells two entries of one table apart, in words.
std::string why_outranked(const table_entry& loser, const table_entry& winner);

} // namespace troupe::rules
