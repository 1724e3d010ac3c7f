#pragma once

#include "adapters/http/client.hpp"
#include "adapters/kubernetes/codec.hpp"
#include "messages/ports/cluster.hpp"

namespace troupe::kubernetes {

/// Several times the largest object that etcd stores.
inline constexpr std::size_t longest_watch_event = std::size_t{16} << 20U;

/// Turns a watch's body into events. `decoder` must outlive it.
std::shared_ptr<watch_stream> read_watch(std::shared_ptr<executor> home,
                                         std::shared_ptr<http::stream> body, const codec& decoder,
                                         duration patience);

} // namespace troupe::kubernetes
