#pragma once

#include "config/settings.hpp"
#include "messages/base/metrics.hpp"
#include "messages/proxy/request_record.hpp"

namespace troupe::traffic {

/// One line of JSON, whatever the client sent. `pod` is the name of the request's endpoint.
std::string format_request(const request_record& request, const std::string& pod);

/// Takes whole lines, may block, and returns whether it wrote them all.
using line_sink = std::function<bool(std::string_view)>;

bool write_to_stdout(std::string_view lines);

/// Formats and writes on a thread of its own. While the sink is slow, requests wait in a bounded
/// queue; those that do not fit are dropped, and counted.
class access_log {
public:
  static constexpr std::size_t most_queued_bytes = std::size_t{4} << 20U;

  access_log(config::logged_requests wanted, line_sink sink, std::shared_ptr<metrics> meter);
  access_log(const access_log&) = delete;
  access_log& operator=(const access_log&) = delete;
  /// Gives what is queued a moment to be written, but does not wait for a sink that is stuck.
  ~access_log();

  /// Any thread may call it, and it never waits for the sink.
  void add(const request_record& request, const std::string& pod);

private:
  class writer;

  config::logged_requests wanted_;
  std::shared_ptr<writer> writer_;
};

} // namespace troupe::traffic
