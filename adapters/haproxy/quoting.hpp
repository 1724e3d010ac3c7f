#pragma once

// How users' text gets through HAProxy's parsers as data. There are up to three, one inside the
// other: for a line's words, for a format or a fetch's arguments, and for a regular expression.

#include <string>
#include <string_view>

namespace troupe::haproxy {

/// One word of a line. No word can be empty, or hold a NUL.
std::string word(std::string_view text);

/// The part of a format that yields just this text.
std::string format_literal(std::string_view text);

/// The part of a regular expression that matches just this text. It holds no quote.
std::string regex_literal(std::string_view text);

/// A fetch that takes the name of a header or a cookie, which must be a token.
std::string fetch_by_name(std::string_view fetch, std::string_view name,
                          std::string_view more_arguments = "");

std::string to_hex(std::string_view bytes);

/// Percent-encodes what cannot stand in a URL's path. A `%` is taken to be encoding already.
std::string to_url_path(std::string_view text);

/// Whether the text has no control character and no space, as a key in a map file or a request's
/// path.
bool is_unbroken(std::string_view text);

bool is_ipv4_block(const std::string& text);

} // namespace troupe::haproxy
