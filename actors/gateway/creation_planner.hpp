#pragma once

#include "actors/load_balancer/input_barrier.hpp"

namespace troupe {

struct creation_plan {
  /// How the reconcile is to end, if it is too soon to create the load balancer.
  std::optional<outcome> wait;
  oci::configuration children;
};

/// Works out what a Gateway's load balancer is created with, from the inputs and by the rules that
/// the load balancer's actor will use. One `kubectl apply` may bring the Gateway a moment before
/// its Secrets and routes, and whatever misses the create call costs a write, so it waits a little.
class creation_planner {
public:
  creation_planner(context& self, const gateway_options& options)
      : self_(self), options_(options) {}

  task<creation_plan> plan(load_balancer_record record, gateway_settings settings,
                           rules::merged_listeners merged);

  /// The next plan waits as long as a first one would.
  void start_over() { waiting_.reset(); }

private:
  task<service_inputs> collect_supply(const load_balancer_inputs& present);
  task<bool> pause_for_more(rules::gateway_input present, bool lacks_something);
  task<result<done>> read_subnets(gateway_settings settings);
  creation_plan bare(const std::string& why);

  context& self_;
  const gateway_options& options_;

  struct waiting {
    instant since;
    int pauses = 0;
    /// The inputs before the last pause.
    std::optional<rules::gateway_input> seen;
  };
  std::optional<waiting> waiting_;
};

} // namespace troupe
