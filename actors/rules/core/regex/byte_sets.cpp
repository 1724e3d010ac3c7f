#include "actors/rules/core/regex/byte_sets.hpp"

#include <map>

namespace troupe::rules::regex {

byte_set just(unsigned char byte) {
  return byte_set{}.set(byte);
}

byte_set between(unsigned char first, unsigned char last) {
  return ~byte_set{} >> (255U - last + first) << first;
}

byte_set word_bytes() {
  return between('a', 'z') | between('A', 'Z') | between('0', '9') | just('_');
}

byte_set in_either_case(byte_set bytes) {
  constexpr std::size_t distance = 'a' - 'A';
  return bytes | (bytes & between('A', 'Z')) << distance | (bytes & between('a', 'z')) >> distance;
}

std::optional<byte_set> posix_class(std::string_view name) {
  static const auto letters = in_either_case(between('a', 'z'));
  static const auto digits = between('0', '9');
  static const std::map<std::string_view, byte_set> classes{
      {"alnum", letters | digits},
      {"alpha", letters},
      {"ascii", between(0, 0x7f)},
      {"blank", just(' ') | just('\t')},
      {"cntrl", between(0, 0x1f) | just(0x7f)},
      {"digit", digits},
      {"graph", between('!', '~')},
      {"lower", between('a', 'z')},
      {"print", between(' ', '~')},
      {"punct", between('!', '~') & ~(letters | digits)},
      {"space", between('\t', '\r') | just(' ')},
      {"upper", between('A', 'Z')},
      {"word", word_bytes()},
      {"xdigit", digits | in_either_case(between('a', 'f'))}};
  const auto found = classes.find(name);
  return found == classes.end() ? std::nullopt : std::optional{found->second};
}

std::optional<byte_set> shorthand_class(char letter) {
  static const std::map<char, byte_set> classes{{'d', between('0', '9')},
                                                {'h', just(' ') | just('\t') | just(0xa0)},
                                                {'s', between('\t', '\r') | just(' ')},
                                                {'v', between('\n', '\r') | just(0x85)},
                                                {'w', word_bytes()}};
  for (const auto& [name, bytes] : classes) {
    if (letter == name)
      return bytes;
    if (letter == name - 'a' + 'A')
      return ~bytes;
  }
  return std::nullopt;
}

} // namespace troupe::rules::regex
