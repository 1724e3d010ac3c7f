#pragma once

#include "actors/common/drift_timer.hpp"
#include "actors/common/gateway_options.hpp"
#include "actors/rules/edge/edge_step.hpp"
#include "actors/runtime/context.hpp"
#include "actors/runtime/controller.hpp"
#include "messages/base/backoff.hpp"

namespace troupe {

struct edge_debug_state : debug_state {
  edge_report report;
};

/// What the three actors around a load balancer have in common. A reconcile reads OCI, and makes at
/// most one write. They are apart from the load balancer's own actor, so that a service which is
/// slow or denies them holds up no endpoint.
class edge_actor : public reconciler {
public:
  edge_actor(context& self, const gateway_options& options, std::string part,
             oci::edge_service& service);

  task<outcome> reconcile() final;

protected:
  /// Reads OCI, where the demand asks and where something is recorded.
  virtual task<result<rules::edge_step>> plan(const edge_demand& demand,
                                              const edge_places& recorded) = 0;

  /// The IAM statements that the actor needs.
  virtual std::string statements(const edge_demand& demand) const = 0;

  /// The load balancer's, as a statement names it.
  static std::string compartment_of(const edge_demand& demand) {
    return demand.compartment_id.empty() ? "compartment COMPARTMENT"
                                         : "compartment id " + demand.compartment_id;
  }

  /// Says what could not be done, and for a 404 or a 403 what would allow it.
  rejection describe(const std::string& attempt, const failure& why) const;

  context& self_;
  const rules::edge_owner owner_;

private:
  task<edge_places> read_recorded();
  task<outcome> write(oci::edge_write change);
  bool is_settled() const;
  outcome back_off(const std::string& attempt, const failure& why, bool is_harmless = false);
  outcome look_again_after(duration delay, std::string why = {});
  instant next_look();
  outcome await_next_look();
  void publish(std::optional<rejection> shortfall);

  std::string part_;
  oci::edge_service& service_;
  drift_timer drift_;

  shared<edge_demand> demand_;
  edge_places recorded_;
  edge_report report_;
  /// It stands until all is as wanted, so that status does not flicker while a write is tried
  /// again.
  std::optional<rejection> error_;
  int failures_ = 0;
  backoff pause_{1s, 1min};
  /// When all was last found as wanted, if it was at the last look. A drift check comes next.
  std::optional<instant> settled_at_;
  instant next_look_at_;
  /// A write that may have taken effect, and the token to send it again with.
  std::pair<std::string, std::string> unanswered_;
};

/// An actor for each load balancer whose demand `has_work`.
template <class Actor>
controller edge_controller(const std::string& part, const shared<gateway_options>& options,
                           bool (*has_work)(const edge_demand&)) {
  return {part, &edge_demand::type, subject_if<edge_demand>(has_work),
          reconciler_of<Actor>(options)};
}

} // namespace troupe
