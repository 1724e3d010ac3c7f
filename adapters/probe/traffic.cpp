#include "adapters/probe/traffic.hpp"

#include "adapters/http/exchange.hpp"
#include "adapters/probe/http2.hpp"
#include "adapters/probe/layout.hpp"
#include "adapters/system/base64.hpp"
#include "messages/base/http_text.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>

namespace troupe::probe {

struct traffic::route {
  std::shared_ptr<http::connection> link;
  /// Its host is the load balancer's address, and its authority the virtual hostname.
  http::url address;
  /// Null for plain HTTP.
  shared<http::tls_context> tls;
};

namespace {

constexpr duration answer_patience = 5s;
constexpr std::size_t largest_answer = std::size_t{64} * 1024;
const std::string ping = "ping";

answer answer_from(int status, const std::string& body) {
  answer read{.has_connected = true,
              .status = status,
              .is_from_h2c_port = body.starts_with("Expected h2c request")};
  std::ignore = json::read(body, [&](json::view echo) {
    read.pod = echo["pod"].text();
    read.came_over_tls = static_cast<bool>(echo["tls"]);
    read.mark = join(echo["headers"][mark_header].texts(), ",");
  });
  return read;
}

/// Fails with `unreachable` if the port cannot be reached, and otherwise for the handshake.
task<result<done>> open_route(auto way) {
  const auto deadline = now() + answer_patience;
  if (!co_await way.link->connect(way.address, deadline))
    co_return failure{fault::unreachable};
  if (way.tls && !co_await way.link->start_tls(way.tls, way.address.host, deadline))
    co_return failure{fault::rejected};
  co_return done{};
}

task<result<std::string>> read_until(std::shared_ptr<http::connection> link,
                                     bool (*is_whole)(const std::string&)) {
  const auto deadline = now() + answer_patience;
  std::string received;
  while (!is_whole(received)) {
    const auto more = co_await link->read_some(deadline);
    if (!more || more->empty() || received.size() > largest_answer)
      co_return failure{fault::unavailable};
    received += *more;
  }
  co_return received;
}

task<result<std::string>> converse(std::shared_ptr<http::connection> link, std::string sent,
                                   bool (*is_whole)(const std::string&)) {
  if (const auto written = co_await link->write(std::move(sent), now() + answer_patience); !written)
    co_return written.error();
  co_return co_await read_until(link, is_whole);
}

task<result<answer>> ask_by_http1(auto way, string_map headers) {
  if (const auto opened = co_await open_route(way); !opened)
    co_return opened.error();
  const auto deadline = now() + answer_patience;
  http::exchange talk{way.link, largest_answer};
  const auto head = co_await talk.begin({.address = way.address, .headers = headers}, deadline);
  const auto body = head ? co_await talk.read_body(deadline) : head.error();
  if (!body)
    co_return body.error();
  co_return answer_from(head->status, *body);
}

task<result<answer>> ask_by_http2(auto way, string_map headers) {
  if (const auto opened = co_await open_route(way); !opened)
    co_return opened.error();
  const auto received =
      co_await converse(way.link, encode_http2_request(headers), [](const std::string& bytes) {
        return decode_http2_response(bytes).is_complete;
      });
  if (!received)
    co_return received.error();
  co_return answer_from(0, decode_http2_response(*received).body);
}

/// `exchange` would take the 101 for an interim response, and wait for another.
task<result<std::string>> ask_to_upgrade(auto way) {
  if (const auto opened = co_await open_route(way); !opened)
    co_return opened.error();
  const auto request = fmt::format(
      "GET /ws HTTP/1.1\r\nHost: {0}\r\nOrigin: http://{0}\r\nConnection: Upgrade\r\n"
      "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {1}\r\n\r\n",
      way.address.authority, to_base64(random_text(16)));
  co_return co_await converse(way.link, request, [](const std::string& bytes) {
    return bytes.find("\r\n\r\n") != std::string::npos;
  });
}

answer or_silence(const result<answer>& asked) {
  return asked ? *asked : answer{.has_connected = !asked.failed_with(fault::unreachable)};
}

} // namespace

bool websocket::echoes() const {
  // A final text frame of four bytes. A client must mask it, and a mask of zeros changes nothing.
  const auto frame = "\x81\x84" + std::string(4, '\0') + ping;
  return static_cast<bool>(http::wait_for(
      loop_,
      converse(link_, frame, [](const std::string& bytes) { return bytes.ends_with(ping); })));
}

traffic::route traffic::route_to(int port, const std::string& host,
                                 const std::string& protocol) const {
  route way{http::connection::make(loop_.asio()),
            {.host = address_, .port = port, .authority = host_of(host), .target = "/"}};
  if (!protocol.empty())
    way.tls = *http::make_tls_context({.trusted_certificates = authority_,
                                       .server_name = host_of(host),
                                       .application_protocol = protocol});
  return way;
}

answer traffic::get(const std::string& host, const std::string& path,
                    const string_map& headers) const {
  auto way = route_to(http_port, host);
  way.address.target = path;
  return or_silence(http::wait_for(loop_, ask_by_http1(way, headers)));
}

answer traffic::get_over_tls(int port, const std::string& host) const {
  return or_silence(http::wait_for(loop_, ask_by_http1(route_to(port, host, "http/1.1"), {})));
}

answer traffic::call(int port, const std::string& host) const {
  const string_map headers{{":method", "POST"},
                           {":scheme", "https"},
                           {":authority", host_of(host)},
                           {":path", "/probe.Echo/Call"},
                           {"content-type", "application/grpc"},
                           {"te", "trailers"},
                           {to_lower(mark_header), "client"}};
  return or_silence(http::wait_for(loop_, ask_by_http2(route_to(port, host, "h2"), headers)));
}

std::optional<websocket> traffic::open_websocket(const std::string& host) const {
  const auto way = route_to(http_port, host);
  const auto head = http::wait_for(loop_, ask_to_upgrade(way));
  if (!head || !head->starts_with("HTTP/1.1 101"))
    return std::nullopt;
  return websocket{loop_, way.link};
}

bool echoes_datagram(const std::string& address, int port) {
  namespace asio = boost::asio;
  asio::io_context io;
  asio::ip::udp::socket socket{io};
  boost::system::error_code error;
  const auto server = asio::ip::make_address(address, error);
  if (error || socket.connect({server, static_cast<std::uint16_t>(port)}, error))
    return false;
  socket.send(asio::buffer(ping), 0, error);
  std::string received(512, '\0');
  socket.async_receive(asio::buffer(received), [](boost::system::error_code, std::size_t) {});
  io.run_for(2s);
  return received.find(ping) != std::string::npos;
}

} // namespace troupe::probe
