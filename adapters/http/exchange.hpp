#pragma once

#include "adapters/http/connection.hpp"
#include "adapters/http/message.hpp"

namespace troupe::http {

/// One HTTP/1.1 request and its response, on one connection. Use it only on the event loop.
class exchange {
public:
  exchange(std::shared_ptr<connection> link, std::size_t largest_body);
  exchange(const exchange&) = delete;
  exchange& operator=(const exchange&) = delete;
  ~exchange();

  /// Sends the request, and returns the response without its body.
  task<result<response>> begin(request sent, instant deadline);

  /// The next piece of the body, or an empty one at its end. There is no limit to their sum.
  task<result<std::string>> read_piece(instant deadline);
  task<result<std::string>> read_body(instant deadline);

  /// Gives up the connection, if the response is whole and it can carry another. Otherwise null.
  std::shared_ptr<connection> release();
  /// Closes the connection, unless that was released.
  void close();

private:
  task<result<done>> parse_more(instant deadline);
  failure too_large() const;

  struct parser;
  std::shared_ptr<connection> link_;
  std::size_t largest_body_;
  std::unique_ptr<parser> parser_;
  std::string unparsed_;
};

} // namespace troupe::http
