#pragma once

// As much of OCI's policy language as it takes to tell that no statement allows something.

#include "messages/base/object.hpp"

#include "messages/oci/balancer.hpp"
#include <optional>

namespace troupe::doctor {

/// Whom OCI takes the controller for.
struct principal {
  enum class type : std::uint8_t { user, instance, workload };

  type is = type::user;
  /// For a user with an API key.
  std::string user_id;
  std::string tenancy_id;
  /// A user's groups, from name to OCID, if they are known.
  std::optional<string_map> groups;
  /// A workload's ServiceAccount.
  object_key account;
  /// `doctor` signs in as this principal too, so what it is refused, the controller is.
  bool is_caller = true;
};

/// Each includes those before it.
enum class iam_verb : std::uint8_t { inspect, read, use, manage };

inline std::string resource_type_of(balancer type) {
  return type == balancer::network ? "network-load-balancers" : "load-balancers";
}

struct grant {
  iam_verb verb = iam_verb::inspect;
  std::string resource_type;
  /// Empty for the tenancy.
  std::string compartment_id;

  auto operator<=>(const grant&) const = default;
};

/// A compartment, and the statements of the policies that are attached to it.
struct policy_scope {
  std::string id;
  std::string name;
  std::vector<std::string> statements;
};

enum class granted : std::uint8_t {
  no,
  /// The statement names some of a family's types, or single permissions.
  partly,
  /// It depends on what cannot be known from here, such as a dynamic group's members.
  perhaps,
  yes,
};

struct ruling {
  granted extent = granted::no;
  /// The statement that goes furthest.
  std::string statement;
};

/// `ancestry` runs from the tenancy down to the grant's compartment.
ruling rule_on(const grant& wanted, const principal& who,
               const std::vector<policy_scope>& ancestry);

/// Such as "manage load-balancers in tenancy".
std::string to_string(const grant& wanted);

/// What the user has to fill in is in capitals.
std::string statement_for(const grant& wanted, const principal& who);

} // namespace troupe::doctor
