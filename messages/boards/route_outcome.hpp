#pragma once

#include "messages/base/rejection.hpp"
#include "messages/boards/route_report.hpp"
#include "messages/proxy/state.hpp"

namespace troupe {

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
    /// The route's ports all carry another kind of route.
    turned_away,
    /// Some of its rules are the fallback proxy's, which has no pod, or which OCI cannot reach.
    no_proxy,
    /// Every backend of some rule fails its health check.
    unhealthy,
  };

  static object_key key_of(const object_key& route_key, const symbol& load_balancer_id) {
    return {to_string(route_key), load_balancer_id};
  }

  /// The report that this answers.
  shared<route_report> report;
  /// The generation of each Gateway and ListenerSet through which the route reaches the load
  /// balancer, by its index key.
  generations parents;
  progress state = progress::pending;
  symbol detail;
  /// Where each rule is served, and why. Empty unless the fallback proxy serves some.
  symbol proxy_split;
  /// Why a rollout of its backends would fail requests. Empty if it would not.
  symbol rollout_risk;
  /// OCI sends some of its HTTP requests straight to their backends.
  bool has_direct_rules = false;
  /// What it needs of OCI that no source confirms, and that OCI would not refuse if it lacked it.
  boxed<rejection> unconfirmed;

  bool is_on_its_way() const {
    return state == progress::pending || state == progress::catching_up;
  }

  bool operator==(const route_outcome&) const = default;
};

} // namespace troupe
