#include "config/parsers.hpp"

#include "messages/base/numbers.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include <charconv>
#include <regex.h>

namespace troupe::config {
namespace {

constexpr duration longest_duration = 24h * 365;
const std::string host_and_port = ".*:[0-9]{1,5}";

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

std::optional<bool> parse_boolean(const std::string& text) {
  const auto lower = boost::to_lower_copy(text);
  if (matches(lower, "true|t|yes|y|on|1"))
    return true;
  if (matches(lower, "false|f|no|n|off|0"))
    return false;
  return std::nullopt;
}

parser true_or_false(bool settings::* field) {
  const auto store = [field](const std::string& text, settings& into) -> std::string {
    const auto truth = parse_boolean(text);
    into.*field = truth == true;
    return truth ? "" : "true or false";
  };
  return {store, {"true", "false"}};
}

parser true_false_or_auto(std::optional<bool> settings::* field) {
  const auto store = [field](const std::string& text, settings& into) -> std::string {
    into.*field = parse_boolean(text);
    return into.*field || boost::iequals(text, "auto") ? "" : "true, false or auto";
  };
  return {store, {"true", "false", "auto"}};
}

parser address_or_off(std::string settings::* field) {
  const auto store = [field](const std::string& text, settings& into) -> std::string {
    // A bare 0 is more likely meant as a port.
    const bool is_off = text != "0" && parse_boolean(text) == false;
    into.*field = is_off ? "" : text;
    return is_off || matches(text, host_and_port) ? "" : "host:port, :port, or off";
  };
  return {store};
}

parser address(std::string settings::* field) {
  return text_matching(field, host_and_port, "host:port, or :port");
}

parser any_text(std::string settings::* field) {
  const auto store = [field](const std::string& text, settings& into) {
    into.*field = text;
    return std::string{};
  };
  return {store};
}

parser text_matching(std::string settings::* field, const std::string& pattern,
                     std::string expectation) {
  const auto store = [field, pattern, expectation = std::move(expectation)](const std::string& text,
                                                                            settings& into) {
    into.*field = text;
    return matches(text, pattern) ? "" : expectation;
  };
  return {store};
}

parser names_matching(std::vector<std::string> settings::* field, const std::string& pattern,
                      std::string expectation) {
  const auto store = [field, pattern, expectation = std::move(expectation)](const std::string& text,
                                                                            settings& into) {
    auto& names = into.*field;
    boost::split(names, text, boost::is_any_of(", "));
    std::erase(names, "");
    return std::ranges::all_of(names, [&](const auto& name) { return matches(name, pattern); })
               ? ""
               : expectation;
  };
  return {store};
}

parser duration_from(duration settings::* field, duration least) {
  const auto store = [field, least](const std::string& text, settings& into) -> std::string {
    const auto parsed = parse_duration(text);
    if (!parsed)
      return "a duration with a unit, such as 500ms, 30s or 1m30s";
    into.*field = *parsed;
    return *parsed < least ? fmt::format("at least {}s", to_seconds(least)) : "";
  };
  return {store};
}

parser integer_between(int settings::* field, int least, int most) {
  const auto store = [field, least, most](const std::string& text, settings& into) -> std::string {
    const auto number = parse_number<int>(text);
    if (!number || *number < least || *number > most)
      return fmt::format("a whole number from {} to {}", least, most);
    into.*field = *number;
    return "";
  };
  return {store};
}

} // namespace troupe::config
