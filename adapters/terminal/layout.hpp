#pragma once

// What the views share: reading the API's values for display, and arranging text.

#include "adapters/json/reader.hpp"
#include "messages/base/time.hpp"

namespace troupe::terminal {

using lines = std::vector<std::string>;
using table = std::vector<std::vector<std::string>>;

/// The width of output that goes to no terminal.
inline constexpr std::size_t unlimited = std::string::npos;

/// A text from the server, made safe to print.
std::string shown(json::view text);
std::string shown_count(json::view number);
duration read_milliseconds(json::view number);
/// Throws `json::type_error` unless it is a time as the API writes them.
wall_time read_time(json::view timestamp);

/// A duration such as `35ms`, `1.2s` or `3h5m`.
std::string brief(duration span);
/// A time such as `15:04:05.120`, in UTC.
std::string time_of_day(wall_time when);
/// A time such as `3s ago` or `in 1m4s`, and empty for null.
std::string relative(json::view timestamp, wall_time now);

/// The text's width in code points.
std::size_t width_of(std::string_view text);
/// Ends a text that is too wide in an ellipsis.
std::string fitted(std::string_view text, std::size_t width);
std::string repeated(std::string_view text, std::size_t times);
/// Joins those that are not empty.
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// Pads the cells into columns. A column that is empty throughout takes no room.
lines aligned(const table& rows, std::string_view indent = {});

} // namespace troupe::terminal
