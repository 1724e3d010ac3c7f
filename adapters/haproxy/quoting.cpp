#include "adapters/haproxy/quoting.hpp"

#include "messages/base/http_text.hpp"

#include <algorithm>

namespace troupe::haproxy {
namespace {

bool is_control(char c) {
  return static_cast<unsigned char>(c) < ' ' || c == '\x7f';
}

/// Keeps letters, digits and `marks`, and spells any other byte as `escape` and two hex digits.
std::string spelled_out(std::string_view text, std::string_view marks, std::string_view escape) {
  if (is_made_of(text, marks))
    return std::string{text};
  std::string spelled;
  for (const char c : text)
    if (is_made_of({&c, 1}, marks))
      spelled += c;
    else
      spelled.append(escape).append(to_hex({&c, 1}));
  return spelled;
}

} // namespace

std::string word(std::string_view text) {
  // Nothing is special between single quotes, so a quote or a control character goes outside them.
  std::string quoted = "'";
  for (const char c : text)
    if (c == '\'' || is_control(c))
      quoted.append("'\\x").append(to_hex({&c, 1})).append("'");
    else
      quoted += c;
  return quoted + "'";
}

std::string command_word(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped.append(is_made_of({&c, 1}, "") ? 0 : 1, '\\').append(1, c);
  return escaped;
}

std::string lua_string(std::string_view text) {
  return '"' + spelled_out(text, "/-._~:;,=*+@", "\\x") + '"';
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string hex;
  for (const char c : bytes) {
    hex += digits[static_cast<unsigned char>(c) / 16U];
    hex += digits[static_cast<unsigned char>(c) % 16U];
  }
  return hex;
}

std::string to_url_path(std::string_view text) {
  return spelled_out(text, "/-._~!$&'()*+,;=:@%", "%");
}

bool is_unbroken(std::string_view text) {
  return std::ranges::none_of(text, [](char c) { return is_control(c) || c == ' '; });
}

} // namespace troupe::haproxy
