#pragma once

// A trial tries one assumption. It finds the assumption wrong only beside a control: the same write
// or request without the doubtful part, which must succeed.

#include "adapters/doctor/report.hpp"
#include "adapters/probe/inventory.hpp"
#include "adapters/probe/layout.hpp"
#include "adapters/probe/scratch_balancer.hpp"
#include "adapters/probe/traffic.hpp"

namespace troupe::probe {

/// No text in it may come from a server or the user, but through `testbed::quote`.
struct finding {
  doctor::verdict result = doctor::verdict::skip;
  std::string evidence;
  /// For one that was not tried: what would let it be.
  std::string remedy;
};

finding holds(std::string evidence);
finding is_wrong(std::string evidence);
finding untried(std::string reason, std::string remedy = {});

/// Whether OCI objects to what was written, and not to who wrote it or when.
bool is_refusal(const failure& why);

/// All that has been set up for the trials.
struct testbed {
  workspace& work;
  const inventory& stock;
  scratch_balancer& main;
  scratch_balancer& network;
  /// What the load balancers were created from.
  oci::new_load_balancer place;
  layout planned;
  std::optional<echo_backends> backends;
  traffic client;
  std::size_t conditions_per_policy = 0;
  /// What to report of a trial that needs traffic on port 80, or the network load balancer, if
  /// there is none.
  std::optional<finding> without_traffic;
  std::optional<finding> without_network;
  /// A set is replaced once, for two trials.
  std::optional<finding> connections_after_replacement;

  /// Tells the user the whole error, and returns what the report may say of it.
  std::string quote(const failure& why) const;
  /// For a write that a trial needs, but that is not in doubt.
  finding cannot_write(std::string_view what, const failure& why) const;
  /// For a write that is in doubt, and whose control has succeeded.
  finding judge_failed_write(std::string_view what, const failure& why) const;

  /// Waits for a control to succeed, as long as a change or a health check may take.
  bool await(const std::function<bool()>& control) const;
  /// Waits longer, as a new address needs.
  bool await_first_answer(const scratch_balancer& created,
                          const std::function<bool()>& is_answered) const;
  /// Whether `experiment` succeeds in a few attempts. It is unset if `control` does not succeed
  /// before and after each.
  std::optional<bool> compare(const std::function<bool()>& control,
                              const std::function<bool()>& experiment) const;
  /// For a control that has failed.
  finding unreached(std::string_view what) const;
};

// certificate_trials.cpp
finding try_bundle_of_authorities(testbed& bed);
finding try_service_certificate(testbed& bed);

// routing_trials.cpp
finding try_negated_index(testbed& bed);
finding try_absent_header(testbed& bed);
finding try_condition_count(testbed& bed);
finding try_raw_paths(testbed& bed);
finding try_reading_back(testbed& bed);
finding try_long_hostname_name(testbed& bed);

// protocol_trials.cpp
finding try_rules_on_http2(testbed& bed);
finding try_websockets_over_tls(testbed& bed);
finding try_http1_on_http2(testbed& bed);
finding try_plain_grpc_backends(testbed& bed);

// backend_trials.cpp
finding try_new_backend(testbed& bed);
finding try_replacing_a_set(testbed& bed);

// network_trials.cpp
finding try_udp_failing_open(testbed& bed);
finding try_child_etag(testbed& bed);

} // namespace troupe::probe
