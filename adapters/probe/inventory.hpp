#pragma once

// What runs of the probe have in one compartment, found by their marks.

#include "adapters/probe/workspace.hpp"

namespace troupe::probe {

struct belongings {
  std::vector<oci::load_balancer> balancers;
  std::vector<oci::security_group> groups;
  std::vector<oci::service_certificate> certificates;
  bool has_namespace = false;
  std::string expires;

  bool has_nothing_in_oci() const {
    return balancers.empty() && groups.empty() && certificates.empty();
  }
};

/// Such as "load balancer troupe-probe-1a2b3c4d".
std::vector<std::string> describe(const std::string& run_name, const belongings& owned);

class inventory {
public:
  using by_run = std::map<std::string, belongings>;

  /// The kinds that the probe can do without.
  enum class kind : std::uint8_t { network_load_balancer, security_group, certificate };

  inventory(workspace& work, std::string compartment_id)
      : work_(work), compartment_id_(std::move(compartment_id)) {}

  /// What is already deleted is left out.
  result<by_run> take();
  /// The same without the Namespaces. If one service fails, what the others hold is still added.
  result<done> add_from_oci(by_run& found);

  /// Why the first `take` could not list a kind, or null if it could. The probe makes none of such
  /// a kind, since it could not find it again.
  const failure* why_unlisted(kind which) const { return find_or_null(unlisted_, which); }

private:
  result<done> add_optional(kind which, const std::function<result<done>()>& add);
  result<done> add_namespaces(by_run& found);

  workspace& work_;
  std::string compartment_id_;
  bool is_first_ = true;
  std::map<kind, failure> unlisted_;
};

} // namespace troupe::probe
