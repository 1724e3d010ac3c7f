#pragma once

// HAProxy's line for each request, and the record that is made of it.

#include "messages/proxy/request_record.hpp"

namespace troupe::haproxy {

/// Whatever a client or a user wrote is in hex, so that it cannot forge a field.
std::string_view request_log_format();

/// For the variables `txn.origin` and `txn.service`.
std::string to_log_field(const rule_origin& origin);
std::string to_log_field(const service_port& target);

/// There is no record of another kind of line, nor of a stream that handed its request to another.
std::optional<request_record> read_request_line(std::string_view text);

} // namespace troupe::haproxy
