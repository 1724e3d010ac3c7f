#pragma once

// rank: one ordered route table for each port.

#include "messages/boards/gateway_intent.hpp"
#include "messages/boards/route_report.hpp"

namespace troupe::rules {

/// One match of one rule, on one hostname.
struct table_entry {
  /// The hostname of the listener through which the route is attached.
  std::string listener_hostname;
  std::string hostname;
  route_match match;
  /// Null for the entry that ends a listener, so that what its routes leave does not spill into a
  /// less specific listener's.
  shared<route_report> route;
  std::size_t rule_index = 0;
  /// Why it fails closed here, though there is nothing wrong with the rule itself.
  std::string why_suspended;
  /// Why the fallback proxy serves it, if it does. OCI then has no rule for it, unless it needs a
  /// guard.
  std::string why_proxied;
  bool is_guarded = false;
  /// OCI has a probe for the rule's set here.
  bool is_probed = false;

  const resolved_rule& rule() const { return route->rules[rule_index]; }
  /// Null if OCI sends its requests to none.
  const backend_group* backends() const {
    return route && rule().backends && why_suspended.empty() && why_proxied.empty()
               ? &*rule().backends
               : nullptr;
  }
};

/// The first entry that matches a request serves it.
using route_table = std::vector<table_entry>;

/// One Gateway that wants to be served, and the routes that name it or its ListenerSets.
struct gateway_input {
  shared<gateway_intent> intent;
  std::vector<shared<route_report>> routes;

  bool operator==(const gateway_input&) const = default;
};

struct served_listener {
  const gateway_input* gateway = nullptr;
  const listener* door = nullptr;

  bool takes(const route_report& route) const;
  /// Null unless it ends TLS.
  const termination* ending() const;
  /// In seconds, or 0 for OCI's default. If the config sets none, the listener keeps what it has.
  std::optional<int> idle_timeout() const;
  /// The index term of the Gateway or ListenerSet that it belongs to, and that one's generation.
  std::pair<std::string, std::int64_t> owner() const;
};

/// The hostnames of those that a wider one covers, and that therefore need an entry to end them.
std::vector<std::string> covered_hostnames(const std::vector<served_listener>& listeners);

struct ranking {
  /// Both kinds of route are served, so a GRPCRoute takes only what says that it is gRPC.
  bool mixes_kinds = false;
  /// The table has the matches that only the fallback proxy can test, too.
  bool has_proxy = false;
};

/// For the listeners of one port. The order of the routes makes no difference.
route_table rank(const std::vector<served_listener>& listeners, ranking how = {});

/// The first rule of precedence that tells two entries of one table apart, in words.
std::string why_outranked(const table_entry& loser, const table_entry& winner);

void sort_by_seniority(std::vector<gateway_input>& gateways);

} // namespace troupe::rules
