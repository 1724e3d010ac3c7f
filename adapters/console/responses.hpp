#pragma once

#include "adapters/http/message.hpp"
#include "adapters/json/writer.hpp"

namespace troupe::console {

inline http::response json_response(const json::value& body, int status = 200) {
  return {status, {{"content-type", "application/json"}}, body.str() + "\n"};
}

inline http::response error_response(int status, const std::string& message) {
  return json_response(json::object{}.add("error", message), status);
}

inline json::value time_or_null(std::optional<wall_time> when) {
  return when ? json::value{to_micro_timestamp(*when)} : nullptr;
}

} // namespace troupe::console
