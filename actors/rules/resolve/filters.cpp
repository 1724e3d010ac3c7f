#include "actors/rules/resolve/filters.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "messages/proxy/listener_header.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using side = header_edit::side;

/// OCI reads `$` and braces as variables, and documents no escape for the first.
bool is_literal(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char letter) {
    return std::iscntrl(letter) != 0 || letter == '$' || letter == '{' || letter == '}'
           || letter == '\\';
  });
}

constexpr std::string_view not_literal =
    "holds $, a brace, a backslash or a control character, which an OCI rule cannot";

bool is_kept_by_oci(const std::string& name) {
  static const std::set<std::string> names{"Host",
                                           "X-Real-Ip",
                                           "X-Forwarded-For",
                                           "X-Forwarded-Host",
                                           "X-Forwarded-Port",
                                           "X-Forwarded-Proto"};
  return names.contains(name) || name == listener_header;
}

bool is_plain_name(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-';
  });
}

std::optional<std::string> obstacle_to_edit(const header_edit& edit) {
  if (!is_plain_name(edit.name))
    return "has a name with more than letters, digits and hyphens, which OCI cannot tell apart";
  if (is_kept_by_oci(edit.name))
    return "is a header that OCI lets no rule change";
  if (edit.value && !is_literal(*edit.value))
    return std::string{not_literal};
  return std::nullopt;
}

std::optional<std::string> obstacle_in_headers(const route_rule& rule) {
  std::set<std::pair<side, std::string>> seen;
  for (const auto& edit : header_edits_of(rule)) {
    auto why = obstacle_to_edit(edit);
    if (!seen.emplace(edit.where, edit.name).second)
      why = "is changed more than once";
    if (edit.where == side::response && rule.redirection)
      why = "cannot go with a redirect, whose headers OCI does not promise to change";
    if (why)
      return fmt::format("filters: {}HeaderModifier.{}[{}] {}",
                         edit.where == side::request ? "request" : "response",
                         edit.value ? "set" : "remove", edit.name, *why);
  }
  return std::nullopt;
}

std::optional<std::string> obstacle_to_redirect(const redirect& target,
                                                const std::vector<route_match>& matches) {
  if (!is_literal(target.path))
    return fmt::format("path.replaceFullPath {}", not_literal);
  if (!target.path.empty()
      && (!target.path.starts_with('/') || target.path.find_first_of("?# \"") != std::string::npos))
    return "path.replaceFullPath must start with a slash, and hold no space, quote, query or "
           "fragment";
  for (const auto& written : matches) {
    const auto match = normalized(written);
    if (!match.headers.empty() || !match.query.empty() || match.path_type == match_type::ends_with)
      return "cannot depend on a header, a query parameter or the end of the path";
  }
  return std::nullopt;
}

} // namespace

std::string capitalized(std::string name) {
  bool starts_word = true;
  for (auto& letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    letter = static_cast<char>(starts_word ? std::toupper(code) : std::tolower(code));
    starts_word = letter == '-';
  }
  return name;
}

bool is_listener_header(const std::string& name) {
  return capitalized(name) == listener_header;
}

std::optional<std::string> obstacle_to_filters(const route_rule& rule) {
  if (rule.redirection)
    if (const auto why = obstacle_to_redirect(*rule.redirection, rule.matches))
      return "filters: requestRedirect " + *why;
  return obstacle_in_headers(rule);
}

std::set<header_edit> header_edits_of(const route_rule& rule) {
  std::set<header_edit> edits;
  for (const auto& edit : rule.header_edits)
    edits.insert({edit.where, capitalized(edit.name), edit.value});
  return edits;
}

redirect completed(redirect written, int listener_port) {
  if (written.port == 0 && written.scheme.empty())
    written.port = listener_port;
  else if (written.port == 0)
    written.port = written.scheme == "https" ? 443 : 80;
  return written;
}

} // namespace troupe::rules
