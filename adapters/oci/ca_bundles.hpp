#pragma once

#include "adapters/oci/session.hpp"

namespace troupe::oci {

/// The CA bundles that Troupe keeps for load balancers in the Certificates service. The rest of
/// Troupe sees each as a child of its load balancer, and knows it by name and not by id. The
/// service is asked nothing about a load balancer that trusts none of its bundles.
class ca_bundles {
public:
  explicit ca_bundles(std::shared_ptr<session> api);

  /// Adds the load balancer's bundles to its certificates, and puts their names in place of their
  /// ids.
  task<result<load_balancer>> add_to(load_balancer found);

  /// Puts the ids back.
  void restore_ids(const std::string& load_balancer_id, backend_set& set) const;

  /// Creates or deletes one. Returns what stands for the id of a work request.
  task<result<std::string>> apply(std::string load_balancer_id, write change, write_guard guard);

  static bool is_work_request(const std::string& id);
  task<result<work_request>> fetch_work_request(std::string id);

private:
  struct listing {
    std::string compartment_id;
    string_map ids_by_name;
    /// The ids that the backend sets had when it was made. Others call for a new list.
    std::set<std::string> trusted_ids;
    int failures = 0;
  };

  task<result<done>> list(std::string load_balancer_id);
  task<result<std::string>> create(std::string load_balancer_id, certificate bundle,
                                   write_guard guard);
  task<result<std::string>> remove(std::string load_balancer_id, std::string name,
                                   write_guard guard);

  std::shared_ptr<session> api_;
  http::url collection_;
  std::map<std::string, listing> listings_;
};

} // namespace troupe::oci
