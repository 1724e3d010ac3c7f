#pragma once

#include "adapters/http/client.hpp"
#include "adapters/json/reader.hpp"
#include "adapters/kubernetes/identity.hpp"

namespace troupe::kubernetes {

/// The failure that a Kubernetes Status object describes.
failure failure_from_status(json::view status);

/// Authenticated requests to one API server, retried when it asks for that. An error status comes
/// back as a failure. Await its tasks on `home()`.
class session {
public:
  session(const http::event_loop& loop, const access& how,
          http::renewing<identity>::fetch_function source);

  task<result<http::response>> send(http::request sent);
  task<result<std::shared_ptr<http::stream>>> open(http::request sent);

  const http::url& server() const { return server_; }
  const std::shared_ptr<executor>& home() const { return http_.home(); }

private:
  task<result<http::streamed_response>> call(http::request sent, bool is_streamed);
  task<result<http::streamed_response>> call_once(http::request sent, bool is_streamed);

  http::client http_;
  http::url server_;
  http::renewing<identity> identity_;
};

} // namespace troupe::kubernetes
