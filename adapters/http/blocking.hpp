#pragma once

// For a thread that has nothing else to do, such as a command's. Never call these on the loop.

#include "adapters/http/event_loop.hpp"
#include "messages/coroutines/reply.hpp"

#include <future>

namespace troupe::http {

template <class T>
result<T> wait_for(const event_loop& loop, task<result<T>> work) {
  std::promise<void> finished;
  loop.home()->post([&] { work.start(loop.home(), [&] { finished.set_value(); }); });
  finished.get_future().wait();
  return work.take();
}

template <class T>
task<result<T>> awaiting(reply<T> pending) {
  co_return co_await pending;
}

template <class T>
result<T> wait_for(const event_loop& loop, reply<T> pending) {
  return wait_for(loop, awaiting(std::move(pending)));
}

} // namespace troupe::http
