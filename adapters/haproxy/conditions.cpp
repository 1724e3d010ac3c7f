#include "adapters/haproxy/conditions.hpp"

#include "adapters/haproxy/quoting.hpp"
#include "messages/base/http_text.hpp"
#include "messages/oci/forwarded_headers.hpp"

#include <fmt/format.h>

namespace troupe::haproxy {
namespace {

std::string acl(const std::string& fetch, std::string_view method, const std::string& pattern) {
  return fmt::format("{{ {} -m {} -- {} }}", word(fetch), method, word(pattern));
}

/// However it is quoted, a lone brace ends the ACL, and an empty word ends the line.
bool can_be_a_pattern(const std::string& text) {
  return !text.empty() && text != "}" && text.find('\0') == std::string::npos;
}

/// A regular expression that means the same, and can be a pattern.
std::string respelled(const std::string& regex) {
  if (can_be_a_pattern(regex))
    return regex;
  std::string spelled;
  for (const char c : regex)
    spelled += c == '\0' ? "\\x00" : std::string{c};
  return spelled + "(?:)";
}

std::string header_condition(const value_match& header) {
  // Whatever comes before OCI's own value is the client's.
  if (oci::is_forwarded_header(header.name))
    return comparison(fetch_by_name("req.hdr", header.name, ",-1"), header.type, header.value);
  const bool takes_any_value =
      header.type == match_type::exact || header.type == match_type::regular_expression;
  return comparison(fetch_by_name("req.fhdr", header.name, takes_any_value ? "" : ",1"),
                    header.type, header.value);
}

/// Matches a parameter's name in a raw query, however the client has encoded it.
std::string parameter_regex(const std::string& name) {
  constexpr std::string_view always_encoded = "&=+%";
  std::string regex = "(?<![^&])";
  for (const char c : name) {
    regex += fmt::format("(?:%(?i:{})", to_hex({&c, 1}));
    if (always_encoded.find(c) == std::string_view::npos)
      regex += "|" + regex_literal(std::string{c == ' ' ? '+' : c});
    regex += ")";
  }
  return regex + "(?![^=&])";
}

/// HAProxy's own `url_param` does not decode names, and ends a value at `;` or `?`.
void add_query_conditions(const value_match& parameter, conditions& all) {
  const auto name = parameter_regex(parameter.name);
  const auto value = fmt::format(R"(query,regsub("^.*?{}=?([^&]*).*","\1"),url_dec(1))", name);
  all.push_back(acl("query", "reg", name));
  // As text, a value would end at an encoded NUL.
  if (parameter.type == match_type::exact && !parameter.value.empty())
    all.push_back(acl(value, "bin", to_hex(parameter.value)));
  else
    all.push_back(comparison(value, parameter.type, parameter.value));
}

} // namespace

std::string comparison(const std::string& fetch, match_type type, const std::string& text) {
  // With `reg`, groups do not capture, and HAProxy refuses a pattern that refers back to one.
  if (type == match_type::regular_expression)
    return acl(fetch, "regm", respelled(text));
  const bool is_at_start = type != match_type::ends_with;
  const bool is_at_end = type == match_type::ends_with || type == match_type::exact;
  if (!can_be_a_pattern(text))
    return acl(fetch, "reg",
               (is_at_start ? "^" : "") + regex_literal(text) + (is_at_end ? "\\z" : ""));
  if (type == match_type::exact)
    return acl(fetch, "str", text);
  return acl(fetch, is_at_start ? "beg" : "end", text);
}

std::string path_condition(const route_match& match, const std::string& fetch) {
  if (match.path_type != match_type::prefix)
    return comparison(fetch, match.path_type, match.path);
  return comparison(fetch + ",concat(/)", match_type::starts_with,
                    without_trailing_slashes(match.path) + "/");
}

std::optional<conditions> conditions_of(const route_match& match, const std::string& path) {
  conditions all{path_condition(match, path)};
  if (!match.method.empty())
    all.push_back(comparison("method", match_type::exact, match.method));
  for (const auto& header : match.headers) {
    if (!is_token(header.name))
      return std::nullopt;
    all.push_back(header_condition(header));
  }
  for (const auto& parameter : match.query)
    add_query_conditions(parameter, all);
  return all;
}

std::string without_trailing_slashes(std::string path) {
  while (path.ends_with('/'))
    path.pop_back();
  return path;
}

} // namespace troupe::haproxy
