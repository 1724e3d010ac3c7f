#pragma once

#include "messages/base/log.hpp"
#include "messages/base/metrics.hpp"
#include "messages/proxy/request_record.hpp"

#include <filesystem>
#include <functional>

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
  /// Where Troupe's own process serves its probes and metrics.
  std::string status_address;
  std::size_t threads = 1;
  /// The bytes that the whole container may use.
  std::size_t memory_limit = std::size_t{1} << 30U;
  /// The descriptors that one process may have open.
  std::size_t descriptor_limit = 524'288;
  /// Called for each request, on one thread of the engine's. While it blocks, records may be lost.
  std::function<void(const request_record&)> on_request;
  std::shared_ptr<logger> log;
  std::shared_ptr<metrics> meter;
  /// Called, on any thread, if HAProxy has died.
  std::function<void()> on_fatal;
};

} // namespace troupe::haproxy
