#pragma once

#include "messages/coroutines/task.hpp"

#include <boost/asio/io_context.hpp>

#include <atomic>

namespace troupe::http {

class asio_executor final : public executor {
public:
  void post(std::function<void()> work) override;
  void post_after(duration delay, std::function<void()> work) override;

  std::atomic<bool> is_stopped = false;
  boost::asio::io_context io{1};
};

} // namespace troupe::http
