#pragma once

// The Gateway API, read plainly: one request at a time, with no table.

#include "test/unit/support/scenario.hpp"
#include "test/unit/support/simulation.hpp"

namespace troupe::testing {

/// Holds what OCI is to be given against what a scenario's objects ask for. It excuses only what
/// status reports: a refused listener or route is absent, and a refused or suspended rule fails
/// closed. Each check throws if it fails.
class specification {
public:
  specification(const scenario& cluster, const simulation& model);

  /// With limits to spare, every refusal must have a cause in the objects themselves.
  void check_refusals() const;
  void check(int port, const web_request& request) const;

private:
  struct owned_listener {
    object_key gateway_key;
    listener door;
    bool is_refused = false;
  };

  struct winner {
    const route* owner = nullptr;
    std::size_t index = 0;
  };

  const listener* listener_for(int port, const std::string& host, object_key& gateway_key) const;
  bool is_refused(const route& subject, int port) const;
  bool is_suspended(const winner& rule, int port) const;
  winner rule_for(const object_key& gateway_key, const listener& door, const std::string& host,
                  const web_request& request) const;
  void check_rule(const winner& rule, int port, const treatment& given) const;
  std::set<std::string> pods_in(const std::string& set_name) const;

  const scenario& cluster_;
  const simulation& model_;
  rules::placement placed_;
  oci::configuration config_;
  std::vector<owned_listener> listeners_;
};

} // namespace troupe::testing
