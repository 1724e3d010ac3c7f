#pragma once

// Requests from this machine to a scratch load balancer. Each goes on a new connection, and through
// no proxy, which could change it.

#include "adapters/http/connection.hpp"
#include "adapters/http/event_loop.hpp"

namespace troupe::probe {

struct answer {
  /// False if the port could not be reached at all.
  bool has_connected = false;
  /// 0 if there was no response, or if it came by HTTP/2.
  int status = 0;
  /// The echo server's Pod, or empty if the answer is not an echo.
  std::string pod;
  /// Whether the load balancer spoke TLS to that Pod.
  bool came_over_tls = false;
  /// The request's `mark_header`, as the Pod got it.
  std::string mark;
  /// The answer is the error that the echo server's h2c port has for HTTP/1.1.
  bool is_from_h2c_port = false;

  bool is_echo() const { return !pod.empty(); }
};

/// An open WebSocket to an echo server.
class websocket {
public:
  websocket(const http::event_loop& loop, std::shared_ptr<http::connection> link)
      : loop_(loop), link_(std::move(link)) {}

  bool echoes() const;

private:
  const http::event_loop& loop_;
  std::shared_ptr<http::connection> link_;
};

/// A `host` is the name of one of the layout's hostnames. Any other reaches a port's default
/// listener.
class traffic {
public:
  traffic(const http::event_loop& loop, std::string address, std::string authority)
      : loop_(loop), address_(std::move(address)), authority_(std::move(authority)) {}

  /// On port 80. The path is sent as it is.
  answer get(const std::string& host, const std::string& path = "/",
             const string_map& headers = {}) const;
  answer get_over_tls(int port, const std::string& host) const;
  /// By HTTP/2, with gRPC's method and headers.
  answer call(int port, const std::string& host) const;

  /// On port 80. It is unset if the upgrade fails.
  std::optional<websocket> open_websocket(const std::string& host) const;

private:
  struct route;
  route route_to(int port, const std::string& host, const std::string& protocol = {}) const;

  const http::event_loop& loop_;
  std::string address_;
  std::string authority_;
};

/// Whether a datagram to that port is echoed.
bool echoes_datagram(const std::string& address, int port);

} // namespace troupe::probe
