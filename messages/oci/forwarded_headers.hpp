#pragma once

#include "messages/base/http_text.hpp"

#include <set>

namespace troupe::oci {

/// Whether OCI writes the header of that name as it forwards a request. Its own value comes last,
/// and its routing rules see only what the client sent.
inline bool is_forwarded_header(std::string_view name) {
  static const std::set<std::string> names{"x-real-ip", "x-forwarded-for", "x-forwarded-host",
                                           "x-forwarded-port", "x-forwarded-proto"};
  return names.contains(to_lower(name));
}

} // namespace troupe::oci
