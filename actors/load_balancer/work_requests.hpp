#pragma once

#include "actors/runtime/context.hpp"
#include "messages/ports/cloud.hpp"

namespace troupe {

/// A write that takes this long is like those of a real load balancer.
inline constexpr duration slow_write = 10s;

/// Polls until the work request has succeeded or failed, and returns it either way. `expected` is
/// how long it should take, if that is known.
task<result<oci::work_request>> await_work_request(context& self, oci::work_request_source& cloud,
                                                   std::string id, duration expected = {});

using work_request_observer = std::function<void(const oci::work_request&)>;

/// Waits until none of the load balancer's work requests is pending, whoever made them. Returns
/// them all. `on_seen` gets each as it is listed, and a pending one again when it has ended.
task<result<std::vector<oci::work_request>>> await_quiet(
    context& self, oci::cloud& cloud, std::string load_balancer_id,
    work_request_observer on_seen = [](const oci::work_request&) {});

failure failure_of(const oci::work_request& failed);

} // namespace troupe
