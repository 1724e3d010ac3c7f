#pragma once

// What OCI has refused of late. Any belief about OCI may be wrong, so the rules take another way
// round each refusal: a plainer form of the same thing, or the fallback proxy.

#include "actors/rules/observed/names.hpp"
#include "messages/base/collections.hpp"
#include "messages/oci/write.hpp"

namespace troupe::rules {

struct refusal {
  /// OCI's own, of the last time.
  std::string words;
  int times = 0;

  /// Once may be bad luck, or the fault of only one form of the part.
  bool is_final() const { return times > 1; }

  bool operator==(const refusal&) const = default;
};

struct refusals {
  /// The routes for whose rules OCI has refused a policy. The empty tag stands for the rules that
  /// belong to no route.
  std::map<route_tag, refusal> by_route;
  /// As `oci::target_of` names them.
  std::map<std::string, refusal> by_target;

  const refusal& of_route(const route_tag& route) const { return find_or_empty(by_route, route); }

  template <oci::is_child Child>
  const refusal& of(const Child& part) const {
    return find_or_empty(by_target, oci::target_of(part));
  }

  bool empty() const { return by_route.empty() && by_target.empty(); }

  bool operator==(const refusals&) const = default;
};

} // namespace troupe::rules
