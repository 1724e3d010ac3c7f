#pragma once

#include "messages/kinds/object_ref.hpp"

namespace troupe {

struct reference_grant : object {
  // Every release of the CRDs serves v1beta1; only the newest serve v1.
  static constexpr kind type{"ReferenceGrant", "gateway.networking.k8s.io/v1beta1",
                             "referencegrants"};

  struct source {
    group_kind type;
    std::string ns;
  };

  struct target {
    group_kind type;
    /// An empty name grants every object of the kind.
    std::string name;
  };

  static std::string in_namespace(const std::string& ns) { return index_key("namespace", ns); }
  std::vector<std::string> index_keys() const override { return {in_namespace(meta.key.ns)}; }

  std::vector<source> from;
  std::vector<target> to;
};

} // namespace troupe
