#pragma once

#include "adapters/haproxy/engine_options.hpp"

#include <thread>

namespace troupe::haproxy {

/// Takes the request log of every worker, old or new, on a thread of its own. It comes by UDP on
/// loopback, since HAProxy drops a line for a pipe whenever two threads write at once.
class log_receiver {
public:
  static result<std::unique_ptr<log_receiver>> start(const engine_options& options);

  log_receiver(int socket, int port, const engine_options& options);
  log_receiver(const log_receiver&) = delete;
  log_receiver& operator=(const log_receiver&) = delete;
  ~log_receiver();

  int port() const { return port_; }

  /// How many lines the kernel has dropped, since they came faster than they were read.
  std::uint32_t lost() const;

private:
  int socket_;
  int port_;
  std::jthread reader_;
};

} // namespace troupe::haproxy
