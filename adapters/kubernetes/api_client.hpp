#pragma once

#include "adapters/http/event_loop.hpp"
#include "adapters/kubernetes/access.hpp"
#include "adapters/kubernetes/codec.hpp"
#include "messages/ports/cluster.hpp"

namespace troupe::kubernetes {

struct client_options {
  std::vector<codec> codecs;
  /// This replica's name, for Events.
  std::string reporter;
  std::string user_agent = "troupe";
  duration timeout = 30s;
  /// Label selectors to use in place of the kinds' own.
  std::map<const kind*, std::string> label_selectors;
};

/// The `cluster` port, on a real API server. Stop the loop before destroying it.
result<std::shared_ptr<cluster>> make_client(const http::event_loop& loop, const access& how,
                                             client_options options);

} // namespace troupe::kubernetes
