#include "adapters/http/server.hpp"

#include "adapters/http/asio_executor.hpp"
#include "messages/base/numbers.hpp"
#include "messages/coroutines/reply.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

namespace troupe::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using beast::error_code;

constexpr duration longest_visit = 10s;
constexpr duration pause_after_failed_accept = 100ms;

/// One request and its response.
class visit : public std::enable_shared_from_this<visit> {
public:
  visit(std::weak_ptr<executor> home, tcp::socket socket, async_handler handler)
      : home_(std::move(home)),
        socket_(std::move(socket)),
        timer_(socket_.get_executor(), longest_visit),
        handler_(std::move(handler)) {}

  void begin() {
    timer_.async_wait([visitor = weak_from_this()](error_code) {
      if (const auto self = visitor.lock())
        self->socket_.cancel();
    });
    beast::http::async_read(socket_, buffer_, request_,
                            [self = shared_from_this()](error_code error, std::size_t) {
                              if (!error)
                                std::ignore = run_on(self->home_.lock(), answer(self));
                            });
  }

private:
  incoming_request received() const {
    auto [path, query] = split_target(std::string{request_.target()});
    error_code gone;
    incoming_request asked{std::string{request_.method_string()},
                           percent_decoded(path),
                           std::move(query),
                           {},
                           socket_.remote_endpoint(gone).address().to_string()};
    for (const auto& field : request_) {
      auto& value = asked.headers[boost::to_lower_copy(std::string{field.name_string()})];
      value.append(value.empty() ? "" : ", ").append(field.value());
    }
    return asked;
  }

  /// Without this, an exception would leave the client with no answer.
  task<response> handled() const {
    try {
      co_return co_await handler_(received());
    } catch (const std::exception& thrown) {
      co_return response{500, {{"content-type", "text/plain; charset=utf-8"}}, thrown.what()};
    }
  }

  static task<result<done>> answer(std::shared_ptr<visit> self) {
    self->send(co_await self->handled());
    co_return done{};
  }

  void send(response given) {
    response_.result(static_cast<unsigned>(given.status));
    for (const auto& [name, value] : given.headers)
      response_.set(name, value);
    response_.keep_alive(false);
    response_.content_length(given.body.size());
    if (request_.method() != beast::http::verb::head)
      response_.body() = std::move(given.body);
    beast::http::async_write(socket_, response_,
                             [self = shared_from_this()](error_code, std::size_t) {});
  }

  std::weak_ptr<executor> home_;
  tcp::socket socket_;
  asio::steady_timer timer_;
  async_handler handler_;
  beast::flat_buffer buffer_;
  beast::http::request<beast::http::string_body> request_;
  beast::http::response<beast::http::string_body> response_;
};

/// The loop owns what waits on it, so that must not own the loop.
void accept_next(const std::weak_ptr<executor>& home,
                 const std::shared_ptr<tcp::acceptor>& listener, const async_handler& handler) {
  listener->async_accept([home, listener, handler](error_code error, tcp::socket socket) {
    if (!error)
      std::make_shared<visit>(home, std::move(socket), handler)->begin();
    home.lock()->post_after(error ? pause_after_failed_accept : 0s,
                            [home, listener, handler] { accept_next(home, listener, handler); });
  });
}

task<response> answer_at_once(const request_handler& handler, incoming_request request) {
  co_return handler(request);
}

tcp::acceptor listen_everywhere(asio::io_context& io, std::uint16_t port) {
  tcp::acceptor listener{io};
  error_code no_ipv6;
  std::ignore = listener.open(tcp::v6(), no_ipv6);
  if (no_ipv6)
    return {io, {tcp::v4(), port}};
  listener.set_option(asio::ip::v6_only{false});
  listener.set_option(tcp::acceptor::reuse_address{true});
  listener.bind({tcp::v6(), port});
  listener.listen();
  return listener;
}

tcp::acceptor listen_on(asio::io_context& io, std::string host, std::uint16_t port) {
  if (host.empty())
    return listen_everywhere(io, port);
  if (host.starts_with('[') && host.ends_with(']'))
    host = host.substr(1, host.size() - 2);
  return {io,
          *tcp::resolver{io}.resolve(host, std::to_string(port), tcp::resolver::passive).begin()};
}

} // namespace

std::string incoming_request::parameter(const std::string& name) const {
  const auto found = std::ranges::find(query, name, &parameters::value_type::first);
  return found == query.end() ? "" : found->second;
}

result<int> serve(const event_loop& loop, const std::string& address, request_handler handler) {
  return serve_async(loop, address, std::bind_front(answer_at_once, std::move(handler)));
}

result<int> serve_async(const event_loop& loop, const std::string& address, async_handler handler) {
  const auto colon = address.rfind(':');
  const auto port = parse_number<std::uint16_t>(address.substr(colon + 1));
  if (colon == std::string::npos || !port)
    return failure{fault::rejected, address + " is not of the form host:port"};
  try {
    auto listener = std::make_shared<tcp::acceptor>(
        listen_on(loop.asio()->io, address.substr(0, colon), *port));
    const int bound_port = listener->local_endpoint().port();
    loop.home()->post([home = std::weak_ptr{loop.home()}, listener, handler = std::move(handler)] {
      accept_next(home, listener, handler);
    });
    return bound_port;
  } catch (const boost::system::system_error& refused) {
    return failure{fault::rejected,
                   "cannot listen on " + address + ": " + refused.code().message()};
  }
}

} // namespace troupe::http
