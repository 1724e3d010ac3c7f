#pragma once

// `troupe plan` and `troupe explain`. Each prints its answer and returns the exit status, or fails
// if its input cannot be read.

#include "adapters/manifests/manifests.hpp"
#include "adapters/views/explanation.hpp"
#include "config/settings.hpp"

namespace troupe::cli {

struct planning_options {
  /// The manifests. If they are given no namespace, they get that of the kubeconfig's context if it
  /// is read, and otherwise `default`.
  manifests::sources input{.default_namespace = {}};
  bool is_live = false;
  bool as_json = false;
};

result<int> run_plan(const planning_options& options, const config::settings& given);
result<int> run_explain(const planning_options& options, const views::question& asked,
                        const config::settings& given);

} // namespace troupe::cli
