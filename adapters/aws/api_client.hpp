#pragma once

#include "adapters/http/event_loop.hpp"
#include "adapters/system/system.hpp"
#include "messages/base/metrics.hpp"
#include "messages/ports/compute.hpp"

namespace troupe::aws {

struct client_options {
  environment variables;
  /// EC2's URL, from a flag. If set, it wins over every other setting.
  std::string endpoint;
  std::string user_agent = "troupe";
  /// Where to record metrics, or null.
  std::shared_ptr<metrics> meter;
};

/// The `compute` port, on EC2's Query API. Making it calls no one, so missing credentials show only
/// as each call's failure. Stop the loop before destroying it.
result<std::shared_ptr<ec2::compute>> make_client(const http::event_loop& loop,
                                                  client_options options);

} // namespace troupe::aws
