#include "adapters/haproxy/cors.hpp"

#include "adapters/haproxy/conditions.hpp"
#include "adapters/haproxy/quoting.hpp"
#include "messages/base/collections.hpp"

#include <fmt/format.h>

namespace troupe::haproxy {
namespace {

const std::string is_preflight = "{ method OPTIONS } { req.fhdr(origin) -m found } "
                                 "{ req.fhdr(access-control-request-method) -m found }";
const std::string was_allowed = "{ var(txn.origin) -m found }";
const std::string was_allowed_preflight = was_allowed + " { var(txn.is_preflight) -m found }";

std::string origin_regex(std::string origin) {
  if (origin == "*")
    return ".+";
  const std::string default_port = origin.starts_with("https:") ? ":443" : ":80";
  if (origin.ends_with(default_port))
    origin.resize(origin.size() - default_port.size());
  const bool has_port = origin.find(':') != origin.rfind(':');
  const auto star = origin.find('*');
  auto regex = regex_literal(origin.substr(0, star));
  if (star != std::string::npos)
    regex += "[^/:]+" + regex_literal(origin.substr(star + 1));
  return has_port ? regex : fmt::format("{}(?:{})?", regex, default_port);
}

std::string is_allowed(const std::vector<std::string>& origins) {
  const auto choices = map_to_vector(origins, origin_regex);
  return comparison("req.fhdr(origin,1)", match_type::regular_expression,
                    fmt::format("(?i)^(?:{})\\z", fmt::join(choices, "|")));
}

step set_header(std::string_view name, const std::string& format, const std::string& condition) {
  return {fmt::format("http-after-response set-header access-control-{} {}", name, word(format)),
          condition};
}

std::string as_format(const std::vector<std::string>& list) {
  return format_literal(join(list, ", "));
}

/// A wildcard echoes what the preflight asked for, since `*` means nothing beside credentials.
steps allow(const std::string& what, const std::string& asked_in,
            const std::vector<std::string>& list) {
  if (list.empty())
    return {};
  if (!contains(list, "*"))
    return {set_header("allow-" + what, as_format(list), was_allowed_preflight)};
  return {{fmt::format("http-request set-var(txn.{}) req.fhdr({})", what, asked_in)},
          set_header("allow-" + what, fmt::format("%[var(txn.{})]", what),
                     fmt::format("{} {{ var(txn.{}) -m found }}", was_allowed_preflight, what))};
}

} // namespace

steps cors_steps(const cors_policy& policy) {
  // The policy has the last word, whatever the backend allows.
  steps all{{"http-after-response del-header access-control- -m beg"},
            {"http-after-response add-header vary Origin"},
            {"http-request set-var(txn.is_preflight) bool(1)", is_preflight},
            set_header("allow-origin", "%[var(txn.origin)]", was_allowed),
            set_header("max-age", std::to_string(policy.max_age_seconds), was_allowed_preflight)};
  if (!policy.origins.empty())
    all.push_back(
        {"http-request set-var(txn.origin) req.fhdr(origin,1)", is_allowed(policy.origins)});
  if (policy.allows_credentials)
    all.push_back(set_header("allow-credentials", "true", was_allowed));
  append(all, allow("methods", "access-control-request-method", policy.methods));
  append(all, allow("headers", "access-control-request-headers", policy.headers));
  if (policy.allows_credentials && contains(policy.exposed_headers, "*"))
    all.push_back(set_header("expose-headers", "%[res.hdr_names]", was_allowed));
  else if (!policy.exposed_headers.empty())
    all.push_back(set_header("expose-headers", as_format(policy.exposed_headers), was_allowed));
  all.push_back({"http-request return status 204", "{ var(txn.is_preflight) -m found }"});
  return all;
}

} // namespace troupe::haproxy
