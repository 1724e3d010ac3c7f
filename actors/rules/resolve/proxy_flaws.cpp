#include "actors/rules/resolve/proxy_flaws.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/regex.hpp"
#include "actors/rules/resolve/filters.hpp"

#include "messages/base/http_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

/// The proxy has room for a rule's and a backend's together.
constexpr std::size_t most_header_bytes = 12'288;
constexpr std::size_t longest_header_name = 255;

flaw flaw_in_test(const std::string& field, const std::string& value, match_type type) {
  if (!is_header_value(value))
    return field + " holds a control character";
  const auto wrong = type == match_type::regular_expression ? flaw_in_pattern(value) : std::nullopt;
  return wrong ? flaw{field + " is not a regular expression: " + *wrong} : std::nullopt;
}

flaw flaw_in_name(const std::string& name) {
  if (!is_token(name) || name.size() > longest_header_name)
    return fmt::format("filters: \"{}\" is not a header's name of at most {} bytes", name,
                       longest_header_name);
  // A change to these would let one request pass for two, on a connection that others share.
  const auto spelt = capitalized(name);
  if (spelt == "Content-Length" || spelt == "Transfer-Encoding")
    return "filters: the header " + name + " cannot be changed";
  return std::nullopt;
}

flaw flaw_in_header(const std::string& name, const std::string& value) {
  if (is_listener_header(name))
    return "filters: the header " + name + " is Troupe's own";
  if (!is_header_value(value))
    return "filters: the value of the header " + name + " holds a control character";
  return flaw_in_name(name);
}

flaw flaw_in_changes(const header_changes& changes) {
  for (const auto& name : changes.removed)
    if (auto found = flaw_in_name(name))
      return found;
  for (const auto* pairs : {&changes.set, &changes.added})
    for (const auto& [name, value] : *pairs)
      if (auto found = flaw_in_header(name, value))
        return found;
  if (changes.added_bytes() > most_header_bytes)
    return fmt::format("filters: a modifier may write at most {} bytes of headers",
                       most_header_bytes);
  return std::nullopt;
}

flaw flaw_in_host(const header_changes& request) {
  const auto is_host = [](const std::string& name) { return capitalized(name) == "Host"; };
  if (std::ranges::any_of(request.removed, is_host)
      || std::ranges::any_of(request.added, [&](const auto& each) { return is_host(each.first); }))
    return "filters: a request has one Host, which can only be set";
  for (const auto& [name, value] : request.set)
    if (is_host(name) && !is_authority(value))
      return fmt::format("filters: the Host \"{}\" is not a host, with or without a port", value);
  return std::nullopt;
}

flaw flaw_in_modifiers(const header_modifiers& modifiers) {
  auto found = flaw_in_host(modifiers.request);
  found = found ? found : flaw_in_changes(modifiers.request);
  return found ? found : flaw_in_changes(modifiers.response);
}

flaw flaw_in_filters(const rule_filters& filters) {
  if (const auto& path = filters.path;
      path && !path->text.empty()
      && (!path->text.starts_with('/') || !is_header_value(path->text)
          || path->text.find_first_of("?# \t") != std::string::npos))
    return "filters: a new path must start with a slash, and hold no space, query or fragment";
  if (filters.cors
      && filters.cors->added_bytes() + filters.headers.response.added_bytes() > most_header_bytes)
    return fmt::format("filters: cors and the response's modifier may write at most {} bytes of "
                       "headers between them",
                       most_header_bytes);
  return flaw_in_modifiers(filters.headers);
}

} // namespace

flaw flaw_in(const route_match& match) {
  auto found = flaw_in_test("path.value", match.path, match.path_type);
  for (const auto& test : match.headers)
    found = found ? found : flaw_in_test("headers[" + test.name + "]", test.value, test.type);
  for (const auto& test : match.query)
    found = found ? found : flaw_in_test("queryParams[" + test.name + "]", test.value, test.type);
  return found;
}

flaw flaw_in(const route_rule& rule) {
  if (!rule.field_beyond_proxy.empty())
    return rule.field_beyond_proxy + " is not supported";
  flaw found = rule.filters ? flaw_in_filters(*rule.filters) : std::nullopt;
  for (const auto& ref : rule.backends)
    if (!found && ref.headers)
      found = flaw_in_modifiers(*ref.headers);
  for (std::size_t index = 0; index < rule.matches.size() && !found; ++index)
    if (const auto wrong = flaw_in(normalized(rule.matches[index])))
      found = fmt::format("matches[{}].{}", index, *wrong);
  return found;
}

} // namespace troupe::rules
