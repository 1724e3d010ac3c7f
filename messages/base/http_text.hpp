#pragma once

// What HTTP lets stand where. The rules refuse other text, and the proxy never writes it.

#include <string>
#include <string_view>

namespace troupe {

/// Whether the text is not empty, and has only ASCII letters, digits and these marks.
bool is_made_of(std::string_view text, std::string_view marks);

/// As HTTP has it, for the names of headers, cookies and methods.
bool is_token(std::string_view text);

/// A host, perhaps with a port.
bool is_authority(std::string_view text);

/// A header's value has no control character but tabs.
bool is_header_value(std::string_view text);

/// A header that is about one connection, and so does not pass through a proxy.
bool is_hop_header(std::string_view name);

/// It starts with a slash, and cannot end its attribute.
bool is_cookie_path(std::string_view text);

std::string to_lower(std::string_view text);

/// A header's name as it is usually spelt, such as `X-Request-Id`.
std::string capitalized(std::string name);

} // namespace troupe
