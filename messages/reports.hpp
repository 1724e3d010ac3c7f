#pragma once

// What the Gateway API's actors tell one another. Intents and reports flow towards the
// load-balancer actor, and outcomes flow back.

#include "messages/cloud_model.hpp"
#include "messages/gateway_api.hpp"
#include "messages/leadership.hpp"
#include "messages/time.hpp"

namespace troupe {

/// When a report was made. Reports that differ only in this are equal, so the first one stands.
struct report_time {
  instant at;

  bool operator==(const report_time& /*other*/) const { return true; }
};

/// What one Gateway wants of one load balancer.
struct gateway_intent : object {
  static constexpr kind type{"GatewayIntent"};

  enum class wish : std::uint8_t {
    serve,
    /// Remove what was made for this Gateway.
    leave,
    /// Delete the load balancer if it is this Gateway's alone, and otherwise leave it.
    destroy,
  };

  static object_key key_of(const object_key& gateway_key, const std::string& load_balancer_id) {
    return {to_string(gateway_key), load_balancer_id};
  }

  std::vector<std::string> index_terms() const override {
    return {gateway::claiming(load_balancer_id)};
  }

  object_key gateway_key;
  std::string load_balancer_id;
  wish wants = wish::serve;
  /// Only those that Troupe can serve.
  std::vector<listener> listeners;
  std::optional<int> minimum_mbps;
  std::optional<int> maximum_mbps;
  std::optional<oci::security_groups> groups;

  bool operator==(const gateway_intent&) const = default;
};

struct service_port {
  object_key service;
  int port = 0;

  auto operator<=>(const service_port&) const = default;
};

struct resolved_rule {
  /// Only those that OCI can express.
  std::vector<route_match> matches;
  /// If unset, the rule fails closed: its requests get an error, and reach no other route.
  std::optional<service_port> backend;
  int weight = 1;
  /// Why it has no backend.
  std::string why_closed;
  /// The matches that OCI cannot express, and that therefore take no request.
  std::vector<route_match> dropped_matches;

  bool operator==(const resolved_rule&) const = default;
};

/// A route with its backends checked. It says nothing of listeners, so it stays true when a
/// Gateway changes; and nothing of addresses, so it stays true when pods do.
struct route_report : object {
  static constexpr kind type{"RouteReport"};

  std::vector<std::string> index_terms() const override {
    return parent_terms(parents, meta.key.ns);
  }

  std::vector<parent_ref> parents;
  std::vector<std::string> hostnames;
  string_map namespace_labels;
  std::vector<resolved_rule> rules;
  report_time made;

  bool operator==(const route_report&) const = default;
};

/// A Service's ready endpoints.
struct service_report : object {
  static constexpr kind type{"ServiceReport"};

  /// By the Service's port. A port whose endpoints are not known has no entry.
  std::map<int, std::set<oci::backend>> ready;
  report_time made;

  bool operator==(const service_report&) const = default;
};

/// What a load-balancer actor has seen of OCI.
struct outcome_report : object {
  /// It says nothing of any other term, since another replica may have written in between.
  leadership::term term = 0;

  bool operator==(const outcome_report&) const = default;
};

/// How far a load balancer has come with one intent.
struct gateway_outcome : outcome_report {
  static constexpr kind type{"GatewayOutcome"};

  std::vector<std::string> index_terms() const override {
    return {under_gateway(intent.gateway_key)};
  }

  gateway_intent intent;
  std::vector<std::string> addresses;
  std::set<int> live_ports;
  /// Why each of these ports cannot be had.
  std::map<int, std::string> refused_ports;
  std::optional<failure> error;
  /// The intent is met: the listeners and settings are in place, or what was made is gone.
  bool is_met = false;
  /// All of the Gateway's ports and routes fit, and no write at all is left to make.
  bool is_settled = false;
  /// OCI keeps answering 404, which means deleted or no longer permitted.
  bool is_missing = false;
  /// Why a load balancer that was to be destroyed is left standing.
  std::string spared_because;

  bool operator==(const gateway_outcome&) const = default;
};

/// How far a load balancer has come with one route.
struct route_outcome : outcome_report {
  static constexpr kind type{"RouteOutcome"};

  enum class progress : std::uint8_t { pending, serving, no_endpoints, failed, over_limit };

  static object_key key_of(const object_key& route_key, const std::string& load_balancer_id) {
    return {to_string(route_key), load_balancer_id};
  }

  /// The report that this answers.
  shared<route_report> report;
  /// The generation of each Gateway through which the route reaches the load balancer.
  std::map<object_key, std::int64_t> gateways;
  progress state = progress::pending;
  std::string detail;

  bool operator==(const route_outcome&) const = default;
};

} // namespace troupe
