#pragma once

#include "adapters/http/connection_pool.hpp"
#include "adapters/http/event_loop.hpp"
#include "adapters/http/message.hpp"
#include "adapters/http/proxy.hpp"
#include "messages/coroutines/reply.hpp"

#include <deque>

namespace troupe::http {

class exchange;

struct client_options {
  proxy_rules proxies;
  std::size_t largest_body = std::size_t{64} << 20U;
  /// More requests than this wait their turn. Streams are not counted.
  int most_at_once = 32;
  /// Less than servers and middleboxes usually allow.
  duration longest_idle = 50s;
};

/// A response whose body is read as it comes. Any thread may drop it, which closes it.
class stream {
public:
  /// The connection goes back to the `pool` once the body has ended, if it can carry another
  /// request.
  stream(std::shared_ptr<executor> home, std::shared_ptr<exchange> open,
         std::shared_ptr<connection_pool> pool, connection_pool::origin to);
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;
  ~stream();

  /// The next piece, or an empty one at the end. Await it on the event loop.
  task<result<std::string>> read(duration patience);
  /// Any thread may call it. A read under way then fails.
  void close();

private:
  std::shared_ptr<executor> home_;
  std::shared_ptr<exchange> exchange_;
  std::shared_ptr<connection_pool> pool_;
  connection_pool::origin origin_;
};

struct streamed_response {
  /// The head has its body only if the status is an error.
  response head;
  /// The body to read, or null if the status is an error.
  std::shared_ptr<stream> body;
};

/// An HTTP/1.1 client that pools connections. Any thread may call it. A request that fails with
/// `unreachable` was never sent.
class client {
public:
  client(const event_loop& loop, client_options options);

  reply<response> send(request sent);
  /// `sent.timeout` covers only the wait for the response's header.
  reply<streamed_response> open(request sent);

  const std::shared_ptr<executor>& home() const { return home_; }

private:
  task<result<response>> send_in_turn(request sent, instant deadline);
  template <class Answer>
  using sender = task<result<Answer>> (client::*)(std::shared_ptr<connection>, request, instant);

  template <class Answer>
  task<result<Answer>> on_some_connection(sender<Answer> send_by, request sent, instant deadline);
  task<result<response>> send_on(std::shared_ptr<connection> link, request sent, instant deadline);
  task<result<streamed_response>> open_stream(request sent, instant deadline);
  task<result<streamed_response>> open_on(std::shared_ptr<connection> link, request sent,
                                          instant deadline);
  task<result<std::shared_ptr<connection>>> connect(request sent, instant deadline);
  task<result<done>> establish(std::shared_ptr<connection> link, request sent, instant deadline);

  std::shared_ptr<asio_executor> loop_;
  std::shared_ptr<executor> home_;
  client_options options_;
  /// A stream may outlive the client.
  std::shared_ptr<connection_pool> idle_;
  int in_flight_ = 0;
  std::deque<promise<done>> queued_;
};

} // namespace troupe::http
