#pragma once

// How users' text gets through HAProxy's parsers, and Lua's, as data.

#include <string>
#include <string_view>

namespace troupe::haproxy {

/// One word of a configuration's line. No word can be empty, or hold a NUL.
std::string word(std::string_view text);

/// One word of a command to the runtime API. The text must have no line break.
std::string command_word(std::string_view text);

/// A Lua string. It has no space or control character, so it can stand in a map.
std::string lua_string(std::string_view text);

std::string to_hex(std::string_view bytes);

/// Percent-encodes what cannot stand in a URL's path. A `%` is taken to be encoding already.
std::string to_url_path(std::string_view text);

/// Whether the text has no control character and no space, as a request's path.
bool is_unbroken(std::string_view text);

} // namespace troupe::haproxy
