#pragma once

#include "adapters/http/tls.hpp"
#include "messages/base/time.hpp"

namespace troupe::http {

class connection;

/// The connections that are open and carry no request. Use it only on the event loop.
class connection_pool {
public:
  /// Connections to one server are told apart by the identity that they were made with.
  using origin = std::pair<std::string, shared<tls_context>>;

  explicit connection_pool(duration longest_idle) : longest_idle_(longest_idle) {}

  void put(origin to, std::shared_ptr<connection> link);
  /// Null if there is none.
  std::shared_ptr<connection> take(const origin& to);
  /// For when one has fallen silent. The others may then lead nowhere too, and look no different.
  void drop_all(const origin& to);

private:
  struct idle_connection {
    origin to;
    std::shared_ptr<connection> link;
    instant since;
  };

  duration longest_idle_;
  std::vector<idle_connection> idle_;
};

} // namespace troupe::http
