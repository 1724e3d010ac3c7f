#include "actors/rules/resolve/proxy_checks.hpp"

#include "actors/rules/core/normalize.hpp"
#include "messages/base/http_text.hpp"
#include "messages/proxy/admission.hpp"
#include "messages/proxy/listener_header.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using finding = std::optional<reason>;

/// The proxy has room for a rule's headers and a backend's together.
constexpr std::size_t most_header_bytes = 12'288;
constexpr std::size_t longest_header_name = 255;

finding check_value(const std::string& field, const std::string& value, match_type type,
                    const compiled_patterns& known) {
  if (!is_header_value(value))
    return reason{cause::control_character, {field}};
  if (type != match_type::regular_expression)
    return std::nullopt;
  const auto error = known.contains(value) ? known.at(value).why_refused : check_pattern(value);
  return error ? finding{{cause::bad_pattern, {field, *error}}} : std::nullopt;
}

/// A pattern on the listener's mark would give its secret away.
finding check_header_test(const value_match& test, const compiled_patterns& known) {
  if (capitalized(test.name) == listener_header)
    return reason{cause::listener_header_tested, {test.name}};
  return check_value("headers[" + test.name + "]", test.value, test.type, known);
}

finding check_header_name(const std::string& name) {
  if (!is_token(name) || name.size() > longest_header_name)
    return reason{cause::bad_header_name, {name, std::to_string(longest_header_name)}};
  // A change to these would let one request pass for two, on a connection that others share.
  const auto spelt = capitalized(name);
  if (spelt == "Content-Length" || spelt == "Transfer-Encoding")
    return reason{cause::framing_header, {name}};
  return std::nullopt;
}

finding check_header(const std::string& name, const std::string& value) {
  if (capitalized(name) == listener_header || capitalized(name) == admission_header)
    return reason{cause::listener_header_set, {name}};
  if (!is_header_value(value))
    return reason{cause::control_character, {"filters: the value of the header " + name}};
  return check_header_name(name);
}

finding check_changes(const header_changes& changes) {
  for (const auto& name : changes.removed)
    if (auto why = check_header_name(name))
      return why;
  for (const auto* pairs : {&changes.set, &changes.added})
    for (const auto& [name, value] : *pairs)
      if (auto why = check_header(name, value))
        return why;
  if (changes.added_bytes() > most_header_bytes)
    return reason{cause::headers_too_large, {std::to_string(most_header_bytes)}};
  return std::nullopt;
}

finding check_host_changes(const header_changes& request) {
  const auto is_host = [](const std::string& name) { return capitalized(name) == "Host"; };
  if (std::ranges::any_of(request.removed, is_host)
      || std::ranges::any_of(request.added, [&](const auto& each) { return is_host(each.first); }))
    return reason{cause::host_not_set_once};
  for (const auto& [name, value] : request.set)
    if (is_host(name) && !is_authority(value))
      return reason{cause::bad_host, {value}};
  return std::nullopt;
}

template <class Filter>
bool has_bad_path(const filter_list& filters) {
  const auto* const filter = find_filter<Filter>(filters);
  const auto path = filter != nullptr && filter->path ? filter->path->text : "";
  return !path.empty()
         && (!path.starts_with('/') || !is_header_value(path)
             || path.find_first_of("?# \t") != std::string::npos);
}

finding check_filters(const filter_list& filters) {
  if (has_bad_path<url_rewrite>(filters) || has_bad_path<request_redirect>(filters))
    return reason{cause::bad_new_path};
  const auto request = header_changes_in(filters, header_edit::side::request);
  const auto response = header_changes_in(filters, header_edit::side::response);
  if (const auto* cors = find_filter<cors_policy>(filters);
      cors != nullptr && cors->added_bytes() + response.added_bytes() > most_header_bytes)
    return reason{cause::cors_too_large, {std::to_string(most_header_bytes)}};
  auto why = check_host_changes(request);
  why = why ? why : check_changes(request);
  return why ? why : check_changes(response);
}

/// The API server misses a prefix that is not there, if several backends replace it.
finding check_backend_filters(const backend_ref& ref, const route_rule& rule) {
  const auto* const rewrite = find_filter<url_rewrite>(ref.filters);
  const auto is_prefix = [](const route_match& match) {
    return match.path_type == match_type::prefix;
  };
  if (rewrite != nullptr && rewrite->path && rewrite->path->replaces_prefix
      && !std::ranges::all_of(rule.matches, is_prefix))
    return reason{cause::no_prefix_to_replace};
  return check_filters(ref.filters);
}

finding check_retry(const boxed<retry_policy>& retry) {
  if (retry && retry->attempts > retry_policy::most_attempts)
    return reason{cause::too_many_attempts, {std::to_string(retry_policy::most_attempts)}};
  return std::nullopt;
}

finding check_session(const boxed<session_persistence>& session) {
  if (!session)
    return std::nullopt;
  const auto& name = session->name;
  if (session->uses_header)
    return check_header(name, "") || is_hop_header(name)
               ? finding{{cause::bad_session_header, {name}}}
               : std::nullopt;
  if ((!name.empty() && !is_token(name)) || !is_cookie_path(session->cookie_path))
    return reason{cause::bad_cookie};
  return std::nullopt;
}

/// A backendRef's filters can only be header modifiers and a rewrite.
std::optional<std::string> field_beyond_proxy(const route_rule& rule) {
  if (!rule.unknown_fields.empty())
    return rule.unknown_fields.front();
  for (std::size_t index = 0; index < rule.filters.size(); ++index)
    if (std::holds_alternative<unknown_filter>(rule.filters[index]))
      return fmt::format("filters[{}] ({})", index, type_of(rule.filters[index]));
  for (std::size_t backend = 0; backend < rule.backends.size(); ++backend) {
    const auto& filters = rule.backends[backend].filters;
    for (std::size_t index = 0; index < filters.size(); ++index)
      if (!std::holds_alternative<header_modifier>(filters[index])
          && !std::holds_alternative<url_rewrite>(filters[index]))
        return fmt::format("backendRefs[{}].filters[{}] ({})", backend, index,
                           type_of(filters[index]));
  }
  return std::nullopt;
}

} // namespace

std::optional<reason> check_for_proxy(const route_match& match, const compiled_patterns& known) {
  auto why = check_value("path.value", match.path, match.path_type, known);
  for (const auto& test : match.headers)
    why = why ? why : check_header_test(test, known);
  for (const auto& test : match.query)
    why = why ? why : check_value("queryParams[" + test.name + "]", test.value, test.type, known);
  return why;
}

std::optional<reason> check_for_proxy(const route_rule& rule, const compiled_patterns& known) {
  if (const auto field = field_beyond_proxy(rule))
    return reason{cause::unsupported_field, {*field}};
  auto why = check_filters(rule.filters);
  why = why ? why : check_retry(rule.retry);
  why = why ? why : check_session(rule.session);
  for (const auto& ref : rule.backends)
    why = why ? why : check_backend_filters(ref, rule);
  for (std::size_t index = 0; index < rule.matches.size() && !why; ++index)
    if (const auto in_match = check_for_proxy(normalized(rule.matches[index]), known))
      why = {cause::in_match, {std::to_string(index)}, {*in_match}};
  return why;
}

} // namespace troupe::rules
