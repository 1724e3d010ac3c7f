#pragma once

#include "messages/proxy/request_record.hpp"
#include "messages/proxy/route_traffic.hpp"

namespace troupe::traffic {

/// One route's last minute, and its latest failures. It holds nothing until a request comes.
class route_history {
public:
  void count(const request_record& request, instant now);
  void add_failure(failed_request failed);

  /// All but the backends.
  route_traffic summary(instant now) const;

private:
  struct one_second {
    instant start;
    std::int64_t requests = 0;
    std::int64_t errors = 0;

    bool is_too_old(instant now) const { return now - start >= route_traffic::window; }
  };

  std::vector<one_second> seconds_;
  /// The oldest first.
  std::vector<failed_request> failures_;
};

} // namespace troupe::traffic
