#pragma once

// Runs stock HAProxy, and keeps it serving the latest plan.

#include "adapters/haproxy/engine_options.hpp"
#include "messages/ports/proxy_engine.hpp"

namespace troupe::haproxy {

/// Destroying it ends HAProxy at once.
class engine : public proxy_engine {
public:
  /// Takes no new connection, and blocks until the requests in hand have ended, or for `patience`.
  virtual void drain(duration patience) = 0;

  /// What its health checks say of these Services' pods. It blocks, but not behind a load.
  virtual checks_by_port checks_of(const std::set<object_key>& services) = 0;

  /// Why HAProxy does not serve a route as it is written, by the route's UID.
  virtual string_map refusals() = 0;

  /// The listeners' ports from which a load balancer has lately sent a request with no mark.
  virtual std::set<int> unmarked_ports() = 0;
};

/// HAProxy starts with the first plan, so that it never answers from less than the whole table.
result<std::shared_ptr<engine>> make_engine(engine_options options);

} // namespace troupe::haproxy
