#include "adapters/http/event_loop.hpp"

#include "adapters/http/asio_executor.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

namespace troupe::http {

namespace asio = boost::asio;

void asio_executor::post(std::function<void()> work) {
  if (!is_stopped)
    asio::post(io, std::move(work));
}

void asio_executor::post_after(duration delay, std::function<void()> work) {
  auto timer = std::make_shared<asio::steady_timer>(io, delay);
  timer->async_wait([timer, work = std::move(work)](boost::system::error_code) { work(); });
}

event_loop::event_loop()
    : asio_(std::make_shared<asio_executor>()), thread_([this] {
        const auto keep_running = asio::make_work_guard(asio_->io);
        asio_->io.run();
      }) {}

void event_loop::stop() {
  asio_->is_stopped = true;
  asio_->io.stop();
  if (thread_.joinable())
    thread_.join();
}

void event_loop::on_termination(std::function<void()> handler) {
  auto signals = std::make_shared<asio::signal_set>(asio_->io, SIGTERM, SIGINT);
  signals->async_wait(
      [signals, handler = std::move(handler)](boost::system::error_code, int) { handler(); });
}

std::shared_ptr<executor> event_loop::home() const {
  return asio_;
}

} // namespace troupe::http
