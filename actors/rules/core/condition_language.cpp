#include "actors/rules/core/condition_language.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/patterns.hpp"
#include "actors/rules/core/regex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

namespace troupe::rules {
namespace {

/// A rule holds five terms, each a test or a group of five tests, and nests no deeper.
constexpr std::size_t terms_per_group = 5;
/// The host and the path take a term each.
constexpr std::size_t most_value_tests = (terms_per_group - 2) * terms_per_group;

constexpr std::string_view not_quotable =
    "holds a quote, a backslash or a control character, which an OCI condition cannot";

constexpr std::string_view not_reducible =
    "type RegularExpression is supported only for a pattern that comes down to";

std::optional<std::string> obstacle_in(const std::vector<value_match>& tests,
                                       std::string_view field) {
  for (const auto& test : tests) {
    if (test.type == match_type::regular_expression)
      return fmt::format("{}[{}].{} one value{}", field, test.name, not_reducible,
                         field == "headers" ? ", a prefix or a suffix" : "");
    if (!is_quotable(test.name) || !is_quotable(test.value))
      return fmt::format("{}[{}] {}", field, test.name, not_quotable);
  }
  return std::nullopt;
}

void keep_first_of_each_name(std::vector<value_match>& tests) {
  std::set<std::string> seen;
  std::vector<value_match> kept;
  for (auto& test : tests)
    if (seen.insert(test.name).second)
      kept.push_back(std::move(test));
  tests = std::move(kept);
}

void reduce_path(route_match& match) {
  auto plain =
      match.path_type == match_type::regular_expression ? reduce(match.path) : std::nullopt;
  if (!plain)
    return;
  if (plain->type == match_type::starts_with && (plain->text.empty() || plain->text == "/"))
    plain = {match_type::prefix, "/"};
  match.path_type = plain->type;
  match.path = std::move(plain->text);
}

void reduce_values(std::vector<value_match>& tests, bool can_test_ends) {
  for (auto& test : tests) {
    auto plain = test.type == match_type::regular_expression ? reduce(test.value) : std::nullopt;
    if (plain && (plain->type == match_type::exact || (can_test_ends && !plain->text.empty())))
      test = {test.name, std::move(plain->text), plain->type};
  }
}

const char* operator_for(match_type type) {
  if (type == match_type::exact)
    return "eq";
  return type == match_type::starts_with ? "sw" : "ew";
}

std::string all_of(std::span<const std::string> terms) {
  return fmt::format("all({})", fmt::join(terms, ", "));
}

/// Host keeps the port that the client sent. After an exact name any port can be allowed for, but
/// after a wildcard only a known one can: the language has no "contains".
std::string host_term(const std::string& hostname, int port) {
  constexpr std::string_view host = "http.request.headers[(i 'host')]";
  if (is_wildcard(hostname))
    return fmt::format("any({0}[0] ew (i '{1}'), {0}[0] ew (i '{1}:{2}'))", host,
                       hostname.substr(1), port);
  return fmt::format("any({0} eq (i '{1}'), {0}[0] sw (i '{1}:'))", host, hostname);
}

std::string path_term(const route_match& match) {
  std::vector<std::string> tests;
  for (const auto& [type, text] : path_tests(match))
    tests.push_back(fmt::format("http.request.url.path {} '{}'", operator_for(type), text));
  return tests.size() == 1 ? tests.front() : fmt::format("any({})", fmt::join(tests, ", "));
}

std::vector<std::string> value_tests(const route_match& match) {
  std::vector<std::string> tests;
  tests.reserve(match.headers.size() + match.query.size());
  for (const auto& header : match.headers)
    tests.push_back(fmt::format("http.request.headers[(i '{}')]{} {} '{}'", header.name,
                                header.type == match_type::exact ? "" : "[0]",
                                operator_for(header.type), header.value));
  for (const auto& pair : match.query)
    tests.push_back(fmt::format("http.request.url.query['{}'] eq '{}'", pair.name, pair.value));
  return tests;
}

} // namespace

bool is_quotable(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char letter) {
    return letter == '\'' || letter == '"' || letter == '\\' || letter < ' ' || letter == 0x7f;
  });
}

std::optional<std::string> obstacle_to(const route_match& match) {
  if (!match.method.empty())
    return "method is not supported: an OCI condition cannot see it";
  if (match.path_type == match_type::regular_expression)
    return fmt::format("path.{} one path, a prefix or a suffix", not_reducible);
  if (!is_quotable(match.path))
    return fmt::format("path.value {}", not_quotable);
  if (match.headers.size() + match.query.size() > most_value_tests)
    return fmt::format("headers and queryParams number more than the {} that fit an OCI rule",
                       most_value_tests);
  const auto in_headers = obstacle_in(match.headers, "headers");
  return in_headers ? in_headers : obstacle_in(match.query, "queryParams");
}

route_match widened(route_match match) {
  match.method.clear();
  if (match.path_type == match_type::regular_expression || !is_quotable(match.path)) {
    auto start = match.path_type == match_type::regular_expression ? certain_prefix_of(match.path)
                 : match.path_type == match_type::ends_with        ? std::string{}
                                                                   : match.path;
    while (!is_quotable(start))
      start.pop_back();
    const bool narrows = start.size() > 1;
    match.path = narrows ? start : "/";
    match.path_type = narrows ? match_type::starts_with : match_type::prefix;
  }
  for (auto* tests : {&match.headers, &match.query})
    std::erase_if(*tests,
                  [](const value_match& test) { return obstacle_in({test}, "").has_value(); });
  match.headers.resize(std::min(match.headers.size(), most_value_tests));
  match.query.resize(std::min(match.query.size(), most_value_tests - match.headers.size()));
  return match;
}

route_match normalized(route_match match) {
  if (match.path_type == match_type::prefix && match.path.size() > 1 && match.path.ends_with('/'))
    match.path.pop_back();
  for (auto& header : match.headers)
    for (auto& letter : header.name)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  keep_first_of_each_name(match.headers);
  keep_first_of_each_name(match.query);
  reduce_path(match);
  reduce_values(match.headers, true);
  reduce_values(match.query, false);
  return match;
}

std::string to_condition(const std::string& hostname, int port, const route_match& match) {
  const auto tests = value_tests(match);
  std::vector<std::string> terms;
  if (!hostname.empty())
    terms.push_back(host_term(hostname, port));
  const bool takes_any_path = match.path_type == match_type::prefix && match.path == "/";
  if (!takes_any_path || (terms.empty() && tests.empty()))
    terms.push_back(path_term(match));

  if (terms.size() + tests.size() <= terms_per_group) {
    terms.insert(terms.end(), tests.begin(), tests.end());
  } else {
    for (std::size_t first = 0; first < tests.size(); first += terms_per_group)
      terms.push_back(
          all_of(std::span{tests}.subspan(first, std::min(terms_per_group, tests.size() - first))));
  }
  return terms.size() == 1 && terms.front().starts_with("any(") ? terms.front() : all_of(terms);
}

std::vector<std::string> unusual_port_conditions(int port) {
  constexpr std::string_view host = "http.request.headers[(i 'host')][0]";
  std::vector<std::string> conditions;
  for (const std::string_view digits : {"01234", "56789"}) {
    std::vector<std::string> tests;
    for (const char digit : digits)
      tests.push_back(fmt::format("{} ew '{}'", host, digit));
    conditions.push_back(
        fmt::format("all({} not ew ':{}', any({}))", host, port, fmt::join(tests, ", ")));
  }
  return conditions;
}

std::string probe_condition(const std::string& set_name) {
  return fmt::format("all(http.request.url.path eq '/{0}', http.request.url.path not eq '/{0}')",
                     set_name);
}

bool is_probe(const oci::routing_rule& rule) {
  return rule.condition == probe_condition(rule.backend_set);
}

std::size_t count_tests(std::string_view condition) {
  std::size_t count = 0;
  bool is_quoted = false;
  for (; !condition.empty(); condition.remove_prefix(1)) {
    if (condition.front() == '\'')
      is_quoted = !is_quoted;
    else if (!is_quoted && condition.starts_with("http.request."))
      ++count;
  }
  return count;
}

} // namespace troupe::rules
