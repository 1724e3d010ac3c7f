#include "actors/rules/table/outline.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/patterns.hpp"
#include "actors/rules/table/rank.hpp"
#include "messages/oci/configuration.hpp"

namespace troupe::rules {
namespace {

/// No value holds a quote, so the next one ends it.
std::optional<std::string> quoted_after(const std::string& condition, std::string_view start) {
  const auto at = condition.find(start);
  if (at == std::string::npos)
    return std::nullopt;
  const auto from = at + start.size();
  return condition.substr(from, condition.find('\'', from) - from);
}

std::string hostname_in(const std::string& condition) {
  if (const auto suffix = quoted_after(condition, "[(i 'host')][0] ew (i '"))
    return "*" + *suffix;
  return quoted_after(condition, "[(i 'host')] eq (i '").value_or("");
}

route_match path_in(const std::string& condition) {
  const auto start = quoted_after(condition, "url.path sw '");
  if (const auto whole = quoted_after(condition, "url.path eq '"))
    return {*whole, start ? match_type::prefix : match_type::exact};
  if (const auto end = quoted_after(condition, "url.path ew '"))
    return {*end, match_type::ends_with};
  return start.value_or("/") == "/" ? route_match{} : route_match{*start, match_type::starts_with};
}

} // namespace

outline outline_of(const std::string& condition) {
  outline found{hostname_in(condition), path_in(condition)};
  const auto own_tests =
      (found.hostname.empty() ? 0 : 2)
      + (condition.find("url.path") == std::string::npos ? 0 : path_tests(found.match).size());
  found.value_tests = std::max(oci::count_tests(condition), own_tests) - own_tests;
  return found;
}

bool is_more_specific(const outline& one, const outline& other) {
  const auto precedence_of = [](const outline& each) {
    return std::tuple{specificity(each.hostname), standing_of(each.match.path_type),
                      each.match.path.size(), each.value_tests};
  };
  return precedence_of(one) > precedence_of(other);
}

} // namespace troupe::rules
