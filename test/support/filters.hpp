#pragma once

#include "messages/route/filters.hpp"

namespace troupe {

inline route_filter on_request(header_changes changes) {
  return header_modifier{header_edit::side::request, std::move(changes)};
}

inline route_filter on_response(header_changes changes) {
  return header_modifier{header_edit::side::response, std::move(changes)};
}

} // namespace troupe
