#pragma once

// HAProxy's line for each request, and the record that is made of it.

#include "messages/proxy/request_record.hpp"

namespace troupe::haproxy {

/// Whatever a client or a user wrote is in hex, so that it cannot forge a field.
std::string_view request_log_format();

/// For the variables `txn.origin` and `txn.service`, and for shortcuts.
std::string to_log_field(const rule_origin& origin);
std::string to_log_field(const service_port& target);

/// A request that is handed over has two streams, and the second one's line makes its record. That
/// stream ends once the response is in the buffers, where the first may yet cut it at the deadline.
class request_log_reader {
public:
  /// Other kinds of line make no record.
  std::optional<request_record> read(std::string_view text);

private:
  /// A deadline and a request's id.
  using request_key = std::pair<std::int64_t, std::string>;

  void remember(request_key key, const request_record& record);
  std::optional<request_record> correction_for(const request_key& key, bool is_cut);

  std::map<request_key, request_record> buffered_;
};

} // namespace troupe::haproxy
