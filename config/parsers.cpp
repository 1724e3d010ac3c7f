#include "config/parsers.hpp"

#include "messages/base/numbers.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include <charconv>
#include <regex.h>

namespace troupe::config {
namespace {

constexpr duration longest_duration = 24h * 365;

bool matches(const std::string& text, const std::string& pattern) {
  regex_t compiled;
  if (regcomp(&compiled, ("^(" + pattern + ")$").c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw std::logic_error{"bad pattern " + pattern};
  const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return found;
}

} // namespace

std::optional<duration> parse_duration(const std::string& text) {
  if (text == "0")
    return 0s;
  if (!matches(text, "([0-9]+(\\.[0-9]+)?(ms|s|m|h))+"))
    return std::nullopt;
  const std::map<std::string_view, duration> units{{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}};
  std::chrono::duration<double> total{};
  for (std::string_view rest = text; !rest.empty();) {
    double amount = 0;
    const auto [unit_start, error] = std::from_chars(rest.begin(), rest.end(), amount);
    rest = {unit_start, rest.end()};
    const auto unit = rest.substr(0, rest.find_first_of("0123456789"));
    total += amount * units.at(unit);
    rest.remove_prefix(unit.size());
    if (error != std::errc{} || total > longest_duration)
      return std::nullopt;
  }
  return std::chrono::round<duration>(total);
}

parser any_text(std::string settings::* field) {
  return [field](const std::string& text, settings& into) {
    into.*field = text;
    return std::string{};
  };
}

parser text_matching(std::string settings::* field, const std::string& pattern,
                     std::string expectation) {
  return [field, pattern, expectation = std::move(expectation)](const std::string& text,
                                                                settings& into) {
    into.*field = text;
    return matches(text, pattern) ? "" : expectation;
  };
}

parser names_matching(std::vector<std::string> settings::* field, const std::string& pattern,
                      std::string expectation) {
  return [field, pattern, expectation = std::move(expectation)](const std::string& text,
                                                                settings& into) {
    auto& names = into.*field;
    boost::split(names, text, boost::is_any_of(", "));
    std::erase(names, "");
    return std::ranges::all_of(names, [&](const auto& name) { return matches(name, pattern); })
               ? ""
               : expectation;
  };
}

parser duration_from(duration settings::* field, duration least) {
  return [field, least](const std::string& text, settings& into) -> std::string {
    const auto parsed = parse_duration(text);
    if (!parsed)
      return "a duration with a unit, such as 500ms, 30s or 1m30s";
    into.*field = *parsed;
    return *parsed < least ? fmt::format("at least {}s", to_seconds(least)) : "";
  };
}

parser integer_between(int settings::* field, int least, int most) {
  return [field, least, most](const std::string& text, settings& into) -> std::string {
    const auto number = parse_number<int>(text);
    if (!number || *number < least || *number > most)
      return fmt::format("a whole number from {} to {}", least, most);
    into.*field = *number;
    return "";
  };
}

} // namespace troupe::config
