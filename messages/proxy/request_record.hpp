#pragma once

#include "messages/base/time.hpp"
#include "messages/proxy/rule_origin.hpp"
#include "messages/route/backends.hpp"

namespace troupe {

/// One request that the proxy has finished with. What a client sent may be any bytes.
struct request_record {
  wall_time started;
  std::string request_id;
  std::string client;
  std::string method;
  std::string host;
  /// As the client sent it, without the query.
  std::string path;
  /// 499 if the client left before there was an answer.
  int status = 0;
  rule_origin origin;
  /// Unset if the proxy chose no backend.
  std::optional<service_port> service;
  /// The last endpoint that was tried. Its address is empty if none was.
  oci::backend endpoint;
  int retries = 0;
  /// To connect, and then for the response's headers. Each is unset if it never ended.
  std::optional<duration> connect_time;
  std::optional<duration> response_time;
  duration total_time{};
  std::int64_t bytes_sent = 0;
  /// Why the proxy itself answered, or why the response was cut short. It is empty if a backend's
  /// response was passed on whole.
  std::string why;
  /// A response had begun, and the proxy or the backend cut it short.
  bool is_cut_short = false;
  /// An earlier record took the response for whole.
  bool is_correction = false;
};

} // namespace troupe
