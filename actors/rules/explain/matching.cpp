#include "actors/rules/explain/matching.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/patterns.hpp"
#include "actors/rules/core/regex.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

const char* describe_test(match_type type) {
  if (type == match_type::regular_expression)
    return "matches";
  if (type == match_type::starts_with)
    return "starts with";
  return type == match_type::ends_with ? "ends with" : "is";
}

bool tests_one_end(match_type type) {
  return type == match_type::starts_with || type == match_type::ends_with;
}

bool misses_pattern(const std::string& pattern, const std::string& text) {
  const auto table = automaton_of(pattern);
  return table && !accepts(*table, text);
}

bool no_value_meets(const value_match& pattern, const http_request::pairs& sent) {
  return std::ranges::all_of(sent, [&](const auto& each) {
    return each.first != pattern.name || misses_pattern(pattern.value, each.second);
  });
}

std::optional<std::string> path_mismatch(const route_match& match, const std::string& path) {
  if (match.path_type == match_type::regular_expression)
    return misses_pattern(match.path, path)
               ? std::optional{"the path does not match the pattern " + match.path}
               : std::nullopt;
  if (std::ranges::any_of(path_tests(match), [&](auto& test) { return passes(path, test); }))
    return std::nullopt;
  if (match.path_type == match_type::exact)
    return fmt::format("the path is not exactly {}", match.path);
  if (tests_one_end(match.path_type))
    return fmt::format("the path is not one that {} {}", describe_test(match.path_type),
                       match.path);
  return fmt::format("the path is not under {}{}", match.path,
                     path.starts_with(match.path) ? ", as a prefix matches whole segments" : "");
}

/// A mismatch never quotes the request's value, which may be a credential.
void add_value_mismatches(std::vector<std::string>& found, std::string_view what,
                          const std::vector<value_match>& tests, const http_request::pairs& sent) {
  for (const auto& test : tests) {
    const auto first = std::ranges::find(sent, test.name, &http_request::pairs::value_type::first);
    if (first == sent.end())
      found.push_back(fmt::format("the request has no value for the {} {}", what, test.name));
    else if (test.type == match_type::exact && !contains(sent, std::pair{test.name, test.value}))
      found.push_back(fmt::format("the {} {} is not \"{}\"", what, test.name, test.value));
    else if (tests_one_end(test.type) && !passes(first->second, {test.type, test.value}))
      found.push_back(fmt::format("the {} {} is not one that {} \"{}\"", what, test.name,
                                  describe_test(test.type), test.value));
    else if (test.type == match_type::regular_expression && no_value_meets(test, sent))
      found.push_back(
          fmt::format("the {} {} does not match the pattern {}", what, test.name, test.value));
  }
}

std::string describe_path_type(match_type path_type) {
  if (path_type == match_type::exact)
    return "path";
  if (tests_one_end(path_type))
    return std::string{"path that "} + describe_test(path_type);
  return path_type == match_type::prefix ? "path prefix" : "path pattern";
}

std::string describe_test(std::string_view what, const value_match& test, std::string_view equals) {
  return test.type == match_type::exact
             ? fmt::format("{} {}{}{}", what, test.name, equals, test.value)
             : fmt::format("{} {} that {} {}", what, test.name, describe_test(test.type),
                           test.value);
}

} // namespace

std::string without_port(const std::string& host) {
  return host.substr(0, host.find(':', host.starts_with('[') ? host.find(']') : 0));
}

bool has_grpc_content(const http_request& request) {
  return std::ranges::any_of(request.headers, [](const auto& header) {
    return header.first == "content-type" && header.second.starts_with("application/grpc");
  });
}

bool takes_host(const std::string& hostname, const http_request& request) {
  if (!is_wildcard(hostname))
    return hostname.empty() || request.host == hostname || request.host.starts_with(hostname + ":");
  const auto suffix = hostname.substr(1);
  return request.host.ends_with(suffix)
         || request.host.ends_with(fmt::format("{}:{}", suffix, request.port));
}

std::optional<std::string> hostname_met(const std::vector<std::string>& hostnames,
                                        const http_request& request) {
  if (hostnames.empty())
    return "";
  const auto met = std::ranges::find_if(
      hostnames, [&](const auto& hostname) { return takes_host(hostname, request); });
  return met == hostnames.end() ? std::nullopt : std::optional{*met};
}

std::vector<std::string> mismatches(const std::string& hostname, const route_match& match,
                                    const http_request& request) {
  std::vector<std::string> found;
  if (!takes_host(hostname, request)) {
    const bool only_port_differs = covers(hostname, without_port(request.host));
    found.push_back(only_port_differs ? "OCI matches a wildcard only with the listener's own port"
                                      : "the host is not " + hostname);
  }
  if (auto wrong = path_mismatch(match, request.path))
    found.push_back(std::move(*wrong));
  if (!match.method.empty() && match.method != request.method)
    found.push_back("the method is not " + match.method);
  add_value_mismatches(found, "header", match.headers, request.headers);
  add_value_mismatches(found, "query parameter", match.query, request.query);
  return found;
}

std::string describe(const std::string& hostname, const route_match& match) {
  std::vector<std::string> parts;
  if (!hostname.empty())
    parts.push_back("host " + hostname);
  parts.push_back(fmt::format("{} {}", describe_path_type(match.path_type), match.path));
  if (!match.method.empty())
    parts.push_back("method " + match.method);
  for (const auto& header : match.headers)
    parts.push_back(describe_test("header", header, ": "));
  for (const auto& pair : match.query)
    parts.push_back(describe_test("query", pair, "="));
  return join(parts, ", ");
}

} // namespace troupe::rules
