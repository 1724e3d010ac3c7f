#pragma once

// The calls that `troupe doctor --probe` makes, and the controller does not.

#include "adapters/http/url.hpp"
#include "messages/oci/edge.hpp"
#include "messages/ports/cloud.hpp"

namespace troupe::oci {

class session;

/// A certificate in the Certificates service. One that is due for deletion counts as deleted.
struct service_certificate : edge_resource {};

/// As with `cloud`, any thread may call it, every call has a deadline, and none is retried.
class probe_client {
public:
  explicit probe_client(std::shared_ptr<session> api);

  /// Creates a load balancer of either type with its children, and returns a work request's id.
  reply<std::string> create(const new_load_balancer& wanted, write_guard guard);

  reply<std::string> get_network_listener_etag(const std::string& id, const std::string& name);
  /// Sends the guard's ETag as it is, where `cloud` would go round a refusal.
  reply<std::string> update_network_listener(const std::string& id, const listener& changed,
                                             write_guard guard);

  /// The certificate takes its name, compartment and tags from `like`.
  reply<service_certificate> import_certificate(const new_load_balancer& like,
                                                const certificate& contents, write_guard guard);
  reply<service_certificate> get_certificate(const std::string& id);
  reply<std::vector<service_certificate>> list_certificates(const std::string& compartment_id);
  /// OCI deletes no certificate at once. This asks for the soonest time that it takes.
  reply<done> schedule_deletion(const std::string& certificate_id, write_guard guard);

private:
  std::shared_ptr<session> api_;
  http::url load_balancers_;
  http::url network_load_balancers_;
  http::url certificates_;
};

} // namespace troupe::oci
