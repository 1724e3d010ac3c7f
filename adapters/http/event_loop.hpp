#pragma once

#include "messages/coroutines/task.hpp"

#include <thread>

namespace troupe::http {

class asio_executor;

/// One thread that does the I/O, and runs the coroutines, of the clients and servers made on it.
class event_loop {
public:
  event_loop();
  event_loop(const event_loop&) = delete;
  event_loop& operator=(const event_loop&) = delete;
  ~event_loop() { stop(); }

  /// Abandons whatever is under way. Call it before destroying what runs on the loop.
  void stop();

  /// Calls `handler`, on the loop, at the first SIGTERM or SIGINT.
  void on_termination(std::function<void()> handler);

  std::shared_ptr<executor> home() const;
  const std::shared_ptr<asio_executor>& asio() const { return asio_; }

private:
  std::shared_ptr<asio_executor> asio_;
  std::thread thread_;
};

} // namespace troupe::http
