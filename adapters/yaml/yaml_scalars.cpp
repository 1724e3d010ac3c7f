#include "adapters/yaml/parsers.hpp"

#include "adapters/yaml/pattern.hpp"
#include "messages/base/numbers.hpp"

#include <set>

namespace troupe::yaml {
namespace {

using shape = node::shape;
using words = std::set<std::string_view>;

/// A leading zero means octal.
std::optional<std::int64_t> parse_magnitude(std::string_view digits) {
  static const std::map<std::string_view, int> bases{{"0x", 16}, {"0X", 16}, {"0o", 8},
                                                     {"0O", 8},  {"0b", 2},  {"0B", 2}};
  auto base = digits.starts_with('0') ? 8 : 10;
  if (const auto prefix = bases.find(digits.substr(0, 2)); prefix != bases.end()) {
    base = prefix->second;
    digits.remove_prefix(2);
  }
  return digits.starts_with('-') ? std::nullopt : parse_number<std::int64_t>(digits, base);
}

node resolve_number(std::string text) {
  static const pattern decimal{R"(^(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$)"};
  auto digits = text;
  std::erase(digits, '_');
  const int sign = digits.starts_with('-') ? -1 : 1;
  if (digits.starts_with('-') || digits.starts_with('+'))
    digits.erase(0, 1);
  if (const auto whole = parse_magnitude(digits))
    return {shape::integer, std::move(text), std::to_string(sign * *whole)};
  if (const auto real = parse_number<double>(digits); real && decimal.matches(digits))
    return number_node(std::move(text), sign * *real);
  return string_node(std::move(text));
}

} // namespace

bool spells_null(std::string_view text) {
  static const words nulls{"", "~", "null", "Null", "NULL"};
  return nulls.contains(text);
}

node resolve_scalar(std::string text, std::size_t line) {
  static const words truths{"y",  "Y",  "yes",  "Yes",  "YES", "on",
                            "On", "ON", "true", "True", "TRUE"};
  static const words untruths{"n",   "N",   "no",    "No",    "NO",   "off",
                              "Off", "OFF", "false", "False", "FALSE"};
  static const words not_finite{".nan",  ".NaN",  ".NAN",  ".inf",  ".Inf",  ".INF",
                                "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF"};
  if (spells_null(text))
    return {.text = std::move(text)};
  if (truths.contains(text))
    return {shape::boolean, std::move(text), "true"};
  if (untruths.contains(text))
    return {shape::boolean, std::move(text), "false"};
  if (not_finite.contains(text))
    throw bad_input{line, "YAML reads this as a number that is not finite; put it in quotes"};
  if (std::string_view{"+-.0123456789"}.find(text.front()) != std::string_view::npos)
    return resolve_number(std::move(text));
  return string_node(std::move(text));
}

} // namespace troupe::yaml
