#pragma once

// place: which ports and routes get the load balancer's scarce slots.

#include "actors/rules/occupancy.hpp"
#include "actors/rules/rank.hpp"

namespace troupe::rules {

/// One Gateway that wants to be served, and the routes that name it.
struct gateway_input {
  shared<gateway_intent> intent;
  std::vector<shared<route_report>> routes;

  bool operator==(const gateway_input&) const = default;
};

void sort_by_seniority(std::vector<gateway_input>& gateways);

struct placed_route {
  shared<route_report> report;
  route_tag tag;
  std::map<object_key, std::int64_t> gateways;
  /// How many tests its rules add to each port's policy.
  std::map<int, std::size_t> tests;
  /// The backend sets that it needs, by name.
  std::map<std::string, service_port> sets;
  /// The limit that keeps it out, if one does.
  std::optional<std::string> refusal;
};

struct placement {
  /// Without the entries of refused routes.
  std::map<int, route_table> tables;
  std::map<object_key, placed_route> routes;
  /// The sets of the admitted routes.
  std::map<std::string, service_port> sets;
  /// For each Gateway, why it cannot have certain ports.
  std::map<object_key, std::map<int, std::string>> refused_ports;
};

/// Ports go to the oldest Gateway, and room to the oldest route. A route is admitted whole or not
/// at all, and one that does not fit keeps out none of the smaller ones behind it.
placement place(std::vector<gateway_input> gateways, const occupancy& held, const names& naming,
                const oci::limits& limits);

} // namespace troupe::rules
