#pragma once

// rank: one ordered route table for each port.

#include "messages/reports.hpp"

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

  std::optional<service_port> backend() const {
    return route ? route->rules[rule_index].backend : std::nullopt;
  }
};

/// The first entry that matches a request serves it.
using route_table = std::vector<table_entry>;

/// The listeners of one Gateway on one port, and the routes that name that Gateway.
struct port_input {
  const gateway_intent& gateway;
  int port = 0;
  const std::vector<shared<route_report>>& routes;
};

/// The order of the routes makes no difference.
route_table rank(const port_input& input);

/// The first rule of precedence that tells two entries of one table apart, in words.
std::string why_outranked(const table_entry& loser, const table_entry& winner);

/// The Gateway API's last tie-break: the older object, and then `namespace/name` as text.
bool is_senior(const metadata& one, const metadata& other);

} // namespace troupe::rules
