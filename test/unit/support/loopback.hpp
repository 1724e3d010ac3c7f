#pragma once

// A scripted server on 127.0.0.1. It uses blocking sockets, and so shares no code with the client.

#include "adapters/http/event_loop.hpp"
#include "messages/base/leadership.hpp"
#include "messages/base/object.hpp"
#include "messages/coroutines/reply.hpp"
#include "test/unit/support/fixtures.hpp"

#include <condition_variable>
#include <future>

namespace troupe::testing {

/// What the server does about one request. With nothing set, it stays silent.
struct answer {
  std::string bytes;
  bool then_closes = false;
  /// Sent once the test calls `proceed`.
  std::string held_back;
};

inline const answer hang_up{"", true};

/// Each of `headers` ends in CRLF.
answer respond(int status, const std::string& body = {}, const std::string& headers = {});

inline const std::string chunked_head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
std::string chunk(const std::string& text);

struct received {
  /// Such as `GET /path?query`.
  std::string line;
  /// Names are in lower case.
  string_map headers;
  std::string body;
};

struct server_options {
  std::optional<pem_pair> tls;
  /// If set, clients must present this certificate.
  std::string client_certificate;
  /// TLS starts only after a first request, as if the server were also the tunnel's far end.
  bool is_proxy = false;
};

class loopback_server {
public:
  /// Answers requests in this order, whichever connection they come on, and then hangs up on all.
  explicit loopback_server(std::vector<answer> script, server_options options = {});
  loopback_server(const loopback_server&) = delete;
  loopback_server& operator=(const loopback_server&) = delete;
  ~loopback_server();

  std::string url() const;
  std::vector<received> requests() const;
  std::vector<std::string> request_lines() const;
  std::size_t connections() const;

  void proceed();
  void await_requests(std::size_t count) const;
  void await_all_closed() const;

private:
  class peer;

  void accept_all();
  void converse(int socket);
  bool answer_one(peer& client);
  void update(const std::function<void()>& change);

  std::vector<answer> script_;
  server_options options_;
  int listening_ = -1;
  int port_ = 0;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::vector<received> requests_;
  std::vector<int> sockets_;
  std::size_t closed_ = 0;
  bool may_proceed_ = false;
  std::vector<std::thread> conversations_;
  std::thread acceptor_;
};

/// An event loop for a client under test, and a fence that is open until the test resigns.
struct client_rig {
  http::event_loop loop;
  std::shared_ptr<leadership> fence = std::make_shared<leadership>([] { return instant{}; });

  client_rig() { fence->lead_until(instant::max()); }

  write_permit permit() const { return {fence, fence->current_term()}; }

  template <class T>
  result<T> wait_for(reply<T> pending) const {
    const auto outcome = std::make_shared<std::promise<result<T>>>();
    auto future = outcome->get_future();
    std::ignore = run_on(loop.home(), hand_over(std::move(pending), outcome));
    return future.get();
  }

private:
  template <class T>
  static task<result<done>> hand_over(reply<T> pending,
                                      std::shared_ptr<std::promise<result<T>>> outcome) {
    auto value = co_await pending;
    outcome->set_value(std::move(value));
    co_return done{};
  }
};

} // namespace troupe::testing
