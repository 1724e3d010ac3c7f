#pragma once

// Runs stock HAProxy, and keeps it serving the latest plan.

#include "messages/log.hpp"
#include "messages/metrics.hpp"
#include "messages/proxy.hpp"

#include <filesystem>

namespace troupe::haproxy {

struct engine_options {
  /// Found on PATH.
  std::string program = "haproxy";
  /// Writable, for its configuration and sockets.
  std::filesystem::path work_dir;
  /// Holds `tls.crt` and `tls.key`, which may be replaced at any time.
  std::filesystem::path certificate_dir;
  /// Where OCI connects, with TLS, as `host:port` or `:port`.
  std::string address;
  /// Where HAProxy serves its own /metrics. Empty for nowhere.
  std::string metrics_address;
  std::size_t threads = 1;
  bool logs_requests = false;
  std::shared_ptr<logger> log;
  std::shared_ptr<metrics> meter;
  /// Called, on any thread, if HAProxy has died.
  std::function<void()> on_fatal;
};

/// Destroying it ends HAProxy at once.
class engine : public proxy_engine {
public:
  /// Takes no new connection, and blocks until the requests in hand have ended, or for `patience`.
  virtual void drain(duration patience) = 0;

  /// What its health checks say of these Services' pods. It blocks, but not behind a load.
  virtual checks_by_port checks_of(const std::set<object_key>& services) = 0;
};

/// HAProxy starts with the first plan, so that it never answers from less than the whole table.
result<std::shared_ptr<engine>> make_engine(engine_options options);

} // namespace troupe::haproxy
