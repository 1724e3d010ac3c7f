#include "adapters/system/text.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

namespace troupe {
namespace {

using boost::locale::conv::utf_to_utf;

bool is_unsafe(char32_t letter) {
  const bool is_control = letter < U' ' || (letter >= 0x7f && letter <= 0x9f);
  const bool breaks_or_reorders =
      (letter >= 0x2028 && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
  return is_control || breaks_or_reorders;
}

std::string as_json_escape(unsigned letter) {
  return fmt::format("\\u{:04x}", letter);
}

std::string as_short_escape(unsigned letter) {
  return letter < 0x80 ? fmt::format("\\x{:02x}", letter) : as_json_escape(letter);
}

std::string escaped(std::string_view text, std::string (*escape)(unsigned)) {
  std::u32string safe;
  for (const auto letter : utf_to_utf<char32_t>(text.begin(), text.end())) {
    if (is_unsafe(letter))
      safe += utf_to_utf<char32_t>(escape(letter));
    else
      safe += letter;
  }
  return utf_to_utf<char>(safe);
}

} // namespace

std::string printable(std::string_view text) {
  return escaped(text, as_short_escape);
}

std::string printable_json(std::string_view json) {
  return escaped(json, as_json_escape);
}

} // namespace troupe
