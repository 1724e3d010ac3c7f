#include "adapters/manifests/kinds.hpp"
#include "adapters/manifests/route_schemas.hpp"

#include <fmt/core.h>

namespace troupe::manifests {
namespace {

void check_path_syntax(const field& path) {
  static const auto characters = matching("^([-A-Za-z0-9/._~!$&'()*+,;=:@]|%[0-9a-fA-F]{2})+$",
                                          "a path with no query, and other characters as %XX");
  const auto value = path["value"];
  if (!value || path["type"].text() == "RegularExpression")
    return;
  const auto written = value.text();
  if (!written.starts_with('/'))
    value.reject(fmt::format("must start with \"/\", and {} does not", quote(written)));
  for (const auto* part : {"//", "/./", "/../", "%2f", "%2F", "#"})
    if (written.find(part) != std::string::npos)
      value.reject(fmt::format("must not contain \"{}\"", part));
  for (const auto* end : {"/.", "/.."})
    if (written.ends_with(end))
      value.reject(fmt::format("must not end with \"{}\"", end));
  characters(value);
}

schema match() {
  const auto path = record(
      {{"type", one_of({"Exact", "PathPrefix", "RegularExpression"})}, {"value", text(0, 1024)}});
  return record({{"path", path & check_path_syntax},
                 {"headers", value_matches(4096)},
                 {"queryParams", value_matches(1024)},
                 {"method", one_of({"GET", "HEAD", "POST", "PUT", "DELETE", "CONNECT", "OPTIONS",
                                    "TRACE", "PATCH"})}});
}

void check_filters_against_rule(const field& rule) {
  const auto matches = rule["matches"].items();
  const bool has_one_prefix =
      !rule["matches"]
      || (matches.size() == 1 && matches[0]["path"]["type"].text("PathPrefix") == "PathPrefix");
  for (const auto& filter : rule["filters"].items()) {
    if (filter["requestRedirect"] && rule["backendRefs"].size() > 0)
      filter.reject("redirects, so its rule must not have backendRefs");
    for (const auto* body : {"requestRedirect", "urlRewrite"})
      if (const auto prefix = filter[body]["path"]["replacePrefixMatch"]; prefix && !has_one_prefix)
        prefix.reject("needs its rule to have exactly one match, of type PathPrefix");
  }
}

} // namespace

schema http_route_schema() {
  const auto retry = record({{"codes", list_of(integer(400, 599)) & distinct()},
                             {"attempts", integer(0)},
                             {"backoff", duration_text()}});
  const auto rule = record({
      {"name", dns_name()},
      {"matches", list_of(match(), 0, 64)},
      {"filters", http_filters()},
      {"backendRefs", weighted_backends({{"filters", http_filters()}})},
      {"timeouts", record({{"request", duration_text()}, {"backendRequest", duration_text()}})},
      {"retry", retry},
      {"sessionPersistence", session_persistence_schema()},
  });
  return route_with({{"hostnames", list_of(hostname(), 0, 16)},
                     {"rules", list_of(rule & check_filters_against_rule, 1, 16) & limit_matches(1)
                                   & distinct_rule_names()}});
}

} // namespace troupe::manifests
