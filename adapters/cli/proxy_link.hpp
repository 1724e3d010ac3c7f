#pragma once

// Both ends of the controller's link to the fallback proxy's pods.

#include "actors/proxy/controllers.hpp"
#include "adapters/haproxy/engine.hpp"
#include "adapters/http/server.hpp"

namespace troupe::cli {

/// Stop the loop before destroying it.
std::shared_ptr<proxy_client> make_proxy_client(const http::event_loop& loop,
                                                std::shared_ptr<cluster> api,
                                                const object_key& service_key);

/// What a pod has told the controller of one load balancer.
struct told_state {
  std::string version;
  instant time;
  shared<proxy_table> table = share(proxy_table{});
  checks_by_port checks;
};

/// Answers `GET /loaded?loadBalancer=ID`. If `since` is the version of its last answer, it tells
/// only what has changed, for the controller asks several times after each edit.
class state_page {
public:
  /// Returns nothing for any other request.
  std::optional<http::response> answer(const http::incoming_request& request,
                                       const loaded_debug_state& loaded, haproxy::engine& engine);

private:
  /// By the load balancer's id.
  std::map<std::string, told_state> told_;
};

} // namespace troupe::cli
