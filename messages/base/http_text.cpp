#include "messages/base/http_text.hpp"

#include <algorithm>

namespace troupe {

bool is_made_of(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [marks](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
           || marks.find(c) != std::string_view::npos;
  });
}

bool is_token(std::string_view text) {
  return is_made_of(text, "!#$%&'*+-.^_`|~");
}

bool is_authority(std::string_view text) {
  return is_made_of(text, "-._~:[]");
}

bool is_header_value(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char letter) {
    return (letter < ' ' && letter != '\t') || letter == 0x7f;
  });
}

bool is_hop_header(std::string_view name) {
  const auto lower = to_lower(name);
  return lower == "connection" || lower == "keep-alive" || lower == "proxy-connection"
         || lower == "te" || lower == "transfer-encoding" || lower == "upgrade";
}

bool is_cookie_path(std::string_view text) {
  return text.starts_with('/') && is_made_of(text, "/-._~!$&'()*+,=:@%");
}

std::string to_lower(std::string_view text) {
  std::string lower{text};
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z')
      c = static_cast<char>(c - 'A' + 'a');
  return lower;
}

std::string capitalized(std::string name) {
  bool starts_word = true;
  for (auto& letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    letter = static_cast<char>(starts_word ? std::toupper(code) : std::tolower(code));
    starts_word = letter == '-';
  }
  return name;
}

} // namespace troupe
