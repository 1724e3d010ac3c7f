#pragma once

#include "actors/load_balancer/plan_basis.hpp"
#include "actors/load_balancer/remote_load_balancer.hpp"
#include "actors/rules/progress/route_changes.hpp"

namespace troupe {

/// Publishes what a load balancer's actor has found, in one term.
class reporter {
public:
  explicit reporter(context& self)
      : self_(self), id_(self.subject_key().name), term_(self.term()) {}

  template <class Outcome>
  void publish(std::vector<Outcome> outcomes) const {
    self_.publish(of_this_term(std::move(outcomes)));
  }

  /// For a kind that a load balancer has one of, under its id.
  template <class Outcome>
  void publish_one(Outcome outcome) const {
    outcome.term = term_;
    self_.publish_one(std::move(outcome));
  }

  /// Judges again only the routes that have been affected since the last call. `judge` is of the
  /// same placement and supply. Returns the outcomes of all.
  selection<route_outcome> publish_routes(const rules::route_judge& judge,
                                          shared<rules::placement> placed,
                                          shared<rules::backend_supply> supply);

  /// Frees what that keeps, so that the next call judges every route.
  void forget_basis() { basis_.reset(); }

  /// `routes` are the outcomes that `publish_routes` has returned.
  void publish_gateways(const plan_basis& plan, const selection<route_outcome>& routes,
                        const rules::failures& known) const;

  /// Tells the actors that watch gates, health, the edge and the proxy what to look at.
  void publish_to_helpers(const plan_basis& plan, bool has_held_routes) const;

  /// For when there is no load balancer to look at.
  void report_unseen(const load_balancer_inputs& present, const remote_load_balancer& remote,
                     const std::optional<failure>& last_failure);

  /// There is nothing here to clean up, and nothing to wait for. The grant stands, since OCI sends
  /// to this cluster's proxy until the other has written.
  void report_held_elsewhere(const load_balancer_inputs& present);

private:
  template <class Outcome>
  std::vector<Outcome> of_this_term(std::vector<Outcome> outcomes) const {
    for (auto& each : outcomes)
      each.term = term_;
    return outcomes;
  }

  context& self_;
  std::string id_;
  leadership::term term_;
  /// Of the routes' outcomes as they are published, or null.
  std::unique_ptr<rules::outcome_basis> basis_;
};

} // namespace troupe
