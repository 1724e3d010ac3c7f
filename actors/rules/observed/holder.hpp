#pragma once

// Which cluster holds a load balancer, and which Gateway it was made for. A UID does not survive a
// restore, so a tag has the cluster's id and, on a created load balancer, the Gateway's name:
// `CLUSTER` or `CLUSTER/NAMESPACE/NAME`. A cluster writes nothing to one that another holds.

#include "actors/rules/observed/names.hpp"
#include "messages/boards/gateway_intent.hpp"
#include "messages/oci/load_balancer.hpp"

namespace troupe::rules {

class holder {
public:
  /// With an empty `cluster_id`, as in a plan from files, nothing is tagged and nothing is
  /// another's.
  holder(const names& naming, std::string cluster_id)
      : naming_(naming), key_(naming.holder_tag()), cluster_id_(std::move(cluster_id)) {}

  bool is_tagged(const oci::load_balancer& candidate) const {
    return !cluster_of(candidate).empty();
  }
  bool holds(const oci::load_balancer& candidate) const;
  bool is_held_elsewhere(const oci::load_balancer& candidate) const {
    return is_tagged(candidate) && !holds(candidate);
  }
  bool has_our_listeners(const oci::load_balancer& candidate) const;

  /// Whether the load balancer was created for a Gateway of that name, in whichever cluster.
  bool was_made_for(const oci::load_balancer& candidate, const object_key& gateway_key) const;

  void add_tag(string_map& tags, const object_key& gateway_key) const;
  /// What its tags should be, for these intents. It stays held until all that was made on it is
  /// gone.
  string_map tags_for(const oci::load_balancer& observed,
                      const std::vector<shared<gateway_intent>>& intents) const;

  bool operator==(const holder& other) const { return cluster_id_ == other.cluster_id_; }

private:
  std::string cluster_of(const oci::load_balancer& candidate) const;
  std::string tag_of(const oci::load_balancer& candidate) const;

  names naming_;
  std::string key_;
  std::string cluster_id_;
};

bool was_created_for(const oci::load_balancer& candidate, const std::string& gateway_uid);

/// The failure to take another cluster's load balancer. It names it, and says how to claim it.
failure held_elsewhere_failure(const std::string& load_balancer_id, bool could_create);

} // namespace troupe::rules
