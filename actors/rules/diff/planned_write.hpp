#pragma once

// What the parts of diff share.

#include "actors/rules/observed/names.hpp"
#include "messages/oci/write.hpp"
#include <ranges>

namespace troupe::rules {

struct planned_write {
  oci::write change;
  /// For a policy: the routes that it changes.
  std::set<route_tag> routes;
  /// What to log if the write interrupts traffic because OCI leaves no way to make before breaking.
  std::string warning;
  /// The write stands in for a drain, by taking a rule off a set whose pods may be stopping.
  bool is_urgent = false;
  /// For a policy: it gains guards that belong to no route.
  bool adds_unowned_rules = false;

  /// If OCI refuses the write, and only one route's rules can be at fault, that route. The empty
  /// tag stands for the rules that belong to none.
  std::optional<route_tag> route_to_blame() const {
    if (routes.size() + (adds_unowned_rules ? 1 : 0) != 1)
      return std::nullopt;
    return routes.empty() ? route_tag{} : *routes.begin();
  }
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
  return !tls
         || std::ranges::includes(config.certificates | std::views::keys, tls->certificate_names());
}

} // namespace troupe::rules
