#pragma once

// Reads manifests as kubectl does, and checks them as the API server would.

#include "adapters/manifests/inputs.hpp"
#include "adapters/manifests/kinds.hpp"
#include "adapters/manifests/omission.hpp"
#include "messages/base/object.hpp"

namespace troupe::manifests {

struct manifest {
  /// The API group, which is empty for the core group.
  std::string group;
  /// The name of Troupe's type for it.
  std::string kind;
  /// The key's namespace is defaulted, or empty for a cluster-scoped kind.
  object_key key;
  /// The object's file and line, such as `routes.yaml:12`.
  std::string origin;
  /// The whole object, less its nulls, checked against its schema. Its metadata agrees with `key`.
  /// Of a Secret, only the name and the keys that Troupe reads.
  std::string json;
};

struct reading {
  /// The objects of the kinds that Troupe reads, in input order. Of two with one name, the last
  /// stays.
  std::vector<manifest> objects;
  std::vector<std::string> notes;
  std::vector<omission> omissions;
};

/// Stops at the first error. That, each note and each omission is one line, which is safe to print.
result<reading> read(const sources& given, const kind_table& more_kinds = {});

} // namespace troupe::manifests
