#pragma once

#include "adapters/console/console.hpp"
#include "adapters/kubernetes/replica_list.hpp"
#include "config/settings.hpp"
#include "messages/kinds/service.hpp"

namespace troupe::cli {

/// The console, and the list of replicas that it shows, on a thread of their own, so that a reader
/// delays no probe. `replica` must outlive it.
class console_server {
public:
  console_server() = default;
  console_server(const console_server&) = delete;
  console_server& operator=(const console_server&) = delete;
  ~console_server();

  result<done> open(const runtime& replica, const runtime_options& options,
                    const kubernetes::access& cluster, const config::settings& given);

  /// Begins to leave the list of replicas. Destruction waits for that, for a second at most.
  void sign_off();

private:
  http::event_loop loop_;
  std::unique_ptr<kubernetes::replica_list> replicas_;
  std::unique_ptr<console::service> service_;
  std::optional<reply<done>> leaving_;
};

} // namespace troupe::cli
