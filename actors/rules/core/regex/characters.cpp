#include "actors/rules/core/regex/characters.hpp"

#include "actors/rules/core/regex/syntax.hpp"

#include <charconv>
#include <map>
#include <string>
#include <variant>

namespace troupe::rules::regex {
namespace {

constexpr std::string_view octal_digits = "01234567";
constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";

unsigned char byte_from(std::string_view digits, int base) {
  unsigned char byte = 0;
  if (std::from_chars(digits.begin(), digits.end(), byte, base).ec != std::errc{})
    throw refusal{"it has a character code that is not that of one byte"};
  return byte;
}

unsigned char read_braced_code(scanner& source, std::string_view allowed, int base) {
  const bool is_opened = source.consume("{");
  const auto digits = source.take_any_of(allowed);
  if (!is_opened || !source.consume("}"))
    throw refusal{"it has a malformed character code"};
  return byte_from(digits, base);
}

unsigned char read_control_letter(scanner& source) {
  const auto letter = static_cast<unsigned char>(source.rest.empty() ? '\0' : source.take_one());
  if (letter < ' ' || letter > '~')
    throw refusal{"it has \\c without a printable character"};
  return (letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter) ^ 0x40;
}

std::string name_of_escape(char letter) {
  const auto written = std::string{'\\', letter};
  if (letter == 'k' || (letter >= '1' && letter <= '9'))
    return "a backreference, " + written;
  if (letter == 'g')
    return "a backreference or a subroutine call, " + written;
  if (letter == 'p' || letter == 'P' || letter == 'X')
    return "a Unicode property, " + written;
  return "the escape " + written;
}

unsigned char read_escaped_byte(scanner& source) {
  static const std::map<char, unsigned char> controls{{'a', '\a'}, {'e', 0x1b}, {'f', '\f'},
                                                      {'n', '\n'}, {'r', '\r'}, {'t', '\t'}};
  if (source.rest.empty())
    throw refusal{"it ends with a backslash"};
  if (source.rest.starts_with('0'))
    return byte_from(source.take_any_of(octal_digits, 3), 8);
  const char letter = source.take_one();
  if (const auto control = controls.find(letter); control != controls.end())
    return control->second;
  if (letter == 'x')
    return source.rest.starts_with('{') ? read_braced_code(source, hex_digits, 16)
                                        : byte_from(source.take_any_of(hex_digits, 2), 16);
  if (letter == 'o')
    return read_braced_code(source, octal_digits, 8);
  if (letter == 'c')
    return read_control_letter(source);
  const auto byte = static_cast<unsigned char>(letter);
  if (letter != '_' && word_bytes()[byte])
    throw refusal{"it has " + name_of_escape(letter)};
  return byte;
}

std::optional<byte_set> read_shorthand(scanner& source) {
  const auto bytes = source.rest.empty() ? std::nullopt : shorthand_class(source.rest.front());
  if (bytes)
    source.take_one();
  return bytes;
}

/// The length of the `:name:]`, `.name.]` or `=name=]` that starts `text`, or 0.
std::size_t posix_item_length(std::string_view text) {
  if (!scanner{text}.is_at_one_of(":.="))
    return 0;
  const char mark = text.front();
  for (std::size_t index = 1; index + 1 < text.size(); ++index) {
    const char letter = text[index];
    const char next = text[index + 1];
    if (letter == '\\' && (next == ']' || next == '\\'))
      ++index;
    else if (letter == ']' || (letter == '[' && next == mark))
      return 0;
    else if (letter == mark && next == ']')
      return index + 2;
  }
  return 0;
}

byte_set bytes_of_posix_item(std::string_view item, bool ignores_case) {
  scanner name{item.substr(1, item.size() - 3)};
  const bool is_negated = name.consume("^");
  const auto named = posix_class(name.rest);
  if (!item.starts_with(':') || !named)
    throw refusal{"it has an unknown POSIX class"};
  const auto bytes = ignores_case ? in_either_case(*named) : *named;
  return is_negated ? ~bytes : bytes;
}

/// Only a single byte can be an end of a range.
using class_member = std::variant<unsigned char, byte_set>;

class_member read_member(scanner& source, bool ignores_case) {
  if (source.rest.empty())
    throw refusal{"it lacks a closing bracket"};
  const char letter = source.take_one();
  if (const auto length = letter == '[' ? posix_item_length(source.rest) : 0; length > 0)
    return bytes_of_posix_item(source.take(length), ignores_case);
  if (letter != '\\')
    return static_cast<unsigned char>(letter);
  if (source.consume("b"))
    return static_cast<unsigned char>('\b');
  if (source.is_at_one_of("QE"))
    throw refusal{"it has \\Q or \\E within brackets"};
  if (source.is_at_one_of("123456789"))
    throw refusal{"it has an octal code that does not start with 0"};
  if (const auto bytes = read_shorthand(source))
    return *bytes;
  return read_escaped_byte(source);
}

byte_set read_member_or_range(scanner& source, bool ignores_case) {
  const auto start = read_member(source, ignores_case);
  const auto* first = std::get_if<unsigned char>(&start);
  if (source.rest.starts_with("-]") || !source.consume("-"))
    return first != nullptr ? just(*first) : std::get<byte_set>(start);
  const auto end = read_member(source, ignores_case);
  const auto* last = std::get_if<unsigned char>(&end);
  if (first == nullptr || last == nullptr)
    throw refusal{"it has a range that starts or ends with a class"};
  if (*first > *last)
    throw refusal{"it has a range that is out of order"};
  return between(*first, *last);
}

} // namespace

byte_set read_escape(scanner& source) {
  const auto bytes = read_shorthand(source);
  return bytes ? *bytes : just(read_escaped_byte(source));
}

byte_set read_class(scanner& source, bool ignores_case) {
  if (posix_item_length(source.rest) > 0)
    throw refusal{"it has a POSIX class outside brackets"};
  const bool is_negated = source.consume("^");
  // A closing bracket that comes first is a member.
  auto bytes = read_member_or_range(source, ignores_case);
  while (!source.consume("]"))
    bytes |= read_member_or_range(source, ignores_case);
  if (ignores_case)
    bytes = in_either_case(bytes);
  return is_negated ? ~bytes : bytes;
}

} // namespace troupe::rules::regex
