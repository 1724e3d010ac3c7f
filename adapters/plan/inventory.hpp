#pragma once

// The objects that the cluster would hold once the manifests were applied.

#include "actors/common/gateway_options.hpp"
#include "adapters/kubernetes/codec.hpp"
#include "adapters/manifests/manifests.hpp"

namespace troupe::plan {

using objects_by_kind = std::map<const kind*, object_map>;

/// The objects of one kind, as that kind.
template <class T>
std::vector<shared<T>> all_of(const objects_by_kind& objects) {
  return map_to_vector(find_or_empty(objects, &T::type), [](const auto& each) {
    return std::static_pointer_cast<const T>(each.second);
  });
}

struct inventory {
  objects_by_kind objects;
  /// Where in the input each object is that came from there.
  std::map<std::pair<const kind*, object_key>, std::string> origins;
  /// What had to be assumed.
  std::vector<std::string> notes;
  /// How many node ports had to be made up, since the API server has yet to assign them.
  int invented_node_ports = 0;
};

/// An object that `live` has already keeps its age, status, finalizers and our annotations.
inventory take_inventory(const objects_by_kind& live, const std::vector<manifests::manifest>& input,
                         const std::vector<kubernetes::codec>& codecs);

/// With no cluster to ask, and no class of ours in the input, each class that a Gateway names is
/// taken to be ours: for network load balancers, if only those could serve the Gateway, and the
/// predecessor's, if the Gateway names one of its configs.
void assume_classes(inventory& stock, const gateway_options& options);

/// Secrets are seldom kept with manifests, so one that a listener names is taken to be valid.
void assume_certificates(inventory& stock);

/// The codec of each kind that the Gateway API's actors read.
const kubernetes::codec& codec_of(const kind& type);

} // namespace troupe::plan
