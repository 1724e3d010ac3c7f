#pragma once

#include "actors/load_balancer/input_barrier.hpp"
#include "actors/rules/compile/desired_state.hpp"
#include "actors/rules/observed/comparison.hpp"
#include "actors/rules/observed/holder.hpp"

namespace troupe {

/// What one plan of a load balancer's actor rests on. It lasts no longer than the reconcile.
struct plan_basis {
  const load_balancer_inputs& inputs;
  const service_inputs& services;
  const rules::layout& layout;
  const oci::load_balancer& observed;
  const rules::holder& here;
  const rules::comparison& state;

  /// Why the load balancer must survive that intent to destroy it, if it must.
  std::optional<std::string> reason_to_spare(const gateway_intent& intent) const;
  bool is_to_be_destroyed() const;
  /// Nothing that is ours would outlast it.
  bool is_ready_to_be_destroyed() const;
  /// Null if the tags are as they should be.
  std::optional<oci::write> tag_write() const;
};

} // namespace troupe
