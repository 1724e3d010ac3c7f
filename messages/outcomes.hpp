#pragma once

// What the load-balancer actor and its helpers have found, for the actors whose reports it has
// read.

#include "messages/health.hpp"
#include "messages/leadership.hpp"
#include "messages/reports.hpp"

namespace troupe {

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
  std::set<listen_point> live_listeners;
  std::map<listen_point, rejection> refused_listeners;
  /// How each of these falls short, though it is live.
  std::map<listen_point, std::string> shortfalls;
  std::optional<failure> error;
  /// The intent is met: the Gateway's own listeners and settings are in place, or what was made is
  /// gone.
  bool is_met = false;
  /// All of the Gateway's listeners and routes fit, none fails its health checks, and no write at
  /// all is left to make.
  bool is_settled = false;
  /// It has a listener, and none of the Gateway's routes is still on its way. If one fails its
  /// health checks, another serves.
  bool is_serving = false;
  /// Its tag names this cluster.
  bool is_held_here = false;
  /// Each listener has the idle timeout that it is to have.
  bool has_idle_timeouts = false;
  /// OCI keeps answering 404, which means deleted or no longer permitted.
  bool is_missing = false;
  /// The load balancer has not been read, so nothing is known of its listeners.
  bool is_unread = false;
  /// Why a load balancer that was to be destroyed is left standing.
  std::string spared_because;

  bool operator==(const gateway_outcome&) const = default;
};

/// How far a load balancer has come with the Pods that wait for their gates. Its name is the load
/// balancer's id.
struct registration_report : outcome_report {
  static constexpr kind type{"RegistrationReport"};

  struct registration {
    /// Some set that should hold the Pod does not yet.
    bool is_pending = false;
    /// Where it has to be healthy. A set whose checks mean nothing is left out.
    std::set<oci::seat> seats;

    bool operator==(const registration&) const = default;
  };

  /// Those whose Pods are its backends.
  std::set<object_key> services;
  /// By UID: those of the Services' gated Pods that it has heard of. One that no set has room for,
  /// or use for, is unset.
  std::map<std::string, std::optional<registration>> pods;

  bool operator==(const registration_report&) const = default;
};

/// What OCI says of those seats. It has the same name.
struct health_report : outcome_report {
  static constexpr kind type{"HealthReport"};

  /// By the Pod's UID: `oci::healthy`, or else the first thing that is not.
  string_map pods;

  bool operator==(const health_report&) const = default;
};

/// The backend sets that requests can reach on a load balancer. Its name is the load balancer's id.
struct set_health_demand : outcome_report {
  static constexpr kind type{"SetHealthDemand"};

  struct set {
    /// As OCI has it.
    std::string name;
    std::set<oci::backend> backends;

    bool operator==(const set&) const = default;
  };

  oci::by_name<set> sets;

  bool operator==(const set_health_demand&) const = default;
};

/// Answers the demand of the same name.
struct set_health_report : outcome_report {
  static constexpr kind type{"SetHealthReport"};

  oci::by_name<check_results> sets;

  bool operator==(const set_health_report&) const = default;
};

/// How far a load balancer has come with one route.
struct route_outcome : outcome_report {
  static constexpr kind type{"RouteOutcome"};

  enum class progress : std::uint8_t {
    pending,
    serving,
    /// All is in place but a weighted set, a pod of the fallback proxy, or a first health check.
    /// Each may be behind with this route, or only with something else.
    catching_up,
    no_endpoints,
    /// OCI cannot serve some of its rules beside the others on their listener.
    suspended,
    failed,
    over_limit,
    /// Its ports all carry another kind of route.
    turned_away,
    /// Some of its rules are the fallback proxy's, which has no pod, or which OCI cannot reach.
    no_proxy,
    /// Every backend of some rule fails its health check.
    unhealthy,
  };

  static object_key key_of(const object_key& route_key, const std::string& load_balancer_id) {
    return {to_string(route_key), load_balancer_id};
  }

  /// The report that this answers.
  shared<route_report> report;
  /// The generation of each Gateway and ListenerSet through which the route reaches the load
  /// balancer, by its index term.
  std::map<std::string, std::int64_t> parents;
  progress state = progress::pending;
  std::string detail;
  /// Where each rule is served, and why. Empty unless the fallback proxy serves some.
  std::string division;
  /// Why a rollout of its backends would fail requests. Empty if it would not.
  std::string rollout_risk;

  bool is_on_its_way() const {
    return state == progress::pending || state == progress::catching_up;
  }

  bool operator==(const route_outcome&) const = default;
};

} // namespace troupe
