#pragma once

#include "adapters/http/asio_executor.hpp"
#include "adapters/http/tls.hpp"
#include "adapters/http/url.hpp"
#include "messages/coroutines/reply.hpp"

namespace troupe::http {

/// A TCP connection, with or without TLS. Use it only on its event loop, one call at a time. After
/// a failure it is of no more use.
class connection {
public:
  static std::shared_ptr<connection> make(std::shared_ptr<asio_executor> loop);
  virtual ~connection() = default;

  virtual reply<done> connect(const url& where, instant deadline) = 0;
  /// Verifies the server's chain, and that its certificate names `host`.
  virtual reply<done> start_tls(shared<tls_context> tls, const std::string& host,
                                instant deadline) = 0;
  virtual reply<done> write(std::string bytes, instant deadline) = 0;
  /// The next bytes, or none once the peer has closed the connection.
  virtual reply<std::string> read_some(instant deadline) = 0;

  /// Whether an idle connection can take another request.
  virtual bool is_quiet() = 0;
  virtual void close() = 0;
};

} // namespace troupe::http
