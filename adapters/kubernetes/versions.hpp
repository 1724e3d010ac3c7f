#pragma once

#include "messages/base/object.hpp"

#include <mutex>
#include <set>

namespace troupe::kubernetes {

/// What a client has learnt of the cluster's CRDs. Any thread may use it.
class served_versions {
public:
  /// The path of the kind's collection, under the version that last answered.
  std::vector<std::string> path_of(const kind& type, const std::string& ns) const;
  static std::vector<std::string> path_at(const kind& type, const std::string& ns,
                                          std::string_view version);

  /// An empty version stands for the kind's own.
  void note_served(const kind& type, std::string_view version);
  void note_missing(const kind& type);
  bool was_missing(const kind& type) const;

private:
  mutable std::mutex mutex_;
  std::map<const kind*, std::string_view> versions_;
  std::set<const kind*> missing_;
};

/// The name of the kind's CRD, such as `httproutes.gateway.networking.k8s.io`.
std::string definition_name(const kind& type);

} // namespace troupe::kubernetes
