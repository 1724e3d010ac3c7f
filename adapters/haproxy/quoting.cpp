#include "adapters/haproxy/quoting.hpp"

#include "messages/base/http_text.hpp"

#include <boost/asio/ip/network_v4.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace troupe::haproxy {
namespace {

bool is_control(char c) {
  return static_cast<unsigned char>(c) < ' ' || c == '\x7f';
}

/// Keeps letters, digits and `marks`, and spells any other byte as `escape` and two hex digits.
std::string spelled_out(std::string_view text, std::string_view marks, std::string_view escape) {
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

std::string format_literal(std::string_view text) {
  std::string literal;
  for (const char c : text)
    literal.append(c == '%' ? 2 : 1, c);
  return literal;
}

std::string regex_literal(std::string_view text) {
  return spelled_out(text, "/:_-", "\\x");
}

std::string fetch_by_name(std::string_view fetch, std::string_view name,
                          std::string_view more_arguments) {
  // A token may hold a single quote, but neither a double one nor a backslash.
  return fmt::format("{}(\"{}\"{})", fetch, name, more_arguments);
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

bool is_ipv4_block(const std::string& text) {
  boost::system::error_code error;
  boost::asio::ip::make_network_v4(text, error);
  return !error && is_made_of(text, "./");
}

} // namespace troupe::haproxy
