#pragma once

// What the parts of diff share.

#include "actors/rules/observed/names.hpp"
#include "messages/oci/write.hpp"

namespace troupe::rules {

struct planned_write {
  oci::write change;
  /// For a policy: the routes that it changes.
  std::set<route_tag> routes;
  /// What to log if the write interrupts traffic because OCI leaves no way to make before breaking.
  std::string warning;
  /// The write stands in for a drain, by taking a rule off a set whose pods may be stopping.
  bool is_urgent = false;
};

template <class Child>
oci::write put(Child wanted, const oci::by_name<Child>& observed) {
  using verb = oci::write::verb;
  const auto action = observed.contains(wanted.name) ? verb::update : verb::create;
  return {action, std::move(wanted)};
}

/// True too if the settings name none of the load balancer's own.
inline bool has_certificate(const oci::configuration& config,
                            const std::optional<oci::tls_settings>& tls) {
  return !tls || tls->certificate_name.empty()
         || config.certificates.contains(tls->certificate_name);
}

} // namespace troupe::rules
