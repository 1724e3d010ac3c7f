#include "actors/rules/resolve/route_size.hpp"

#include "messages/base/collections.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

struct size_limit {
  std::size_t most = 0;
  const char* unit = "";

  std::optional<reason> excess_in(std::size_t amount, std::string_view qualifier = "") const {
    if (amount <= most)
      return std::nullopt;
    return reason{cause::route_too_large,
                  {fmt::format("{}{} {}", qualifier, amount, unit), std::to_string(most)}};
  }
};

constexpr size_limit text_limit{262'144, "bytes of text in its matches and filters"};
/// The proxy holds each match once for each hostname.
constexpr size_limit repeated_text_limit{1'048'576,
                                         "bytes of text in its matches, counted for each hostname"};
/// The API allows a route 128 matches.
constexpr size_limit pattern_limit{128, "different regular expressions"};
constexpr size_limit cell_limit{131'072, "cells in the automata of its regular expressions"};
constexpr size_limit step_limit{32'000'000, "steps of work to compile its regular expressions"};

std::size_t text_size(const std::vector<std::string>& texts) {
  return sum_of(texts, [](const std::string& each) { return each.size(); });
}

std::size_t text_size(const std::optional<path_change>& path) {
  return path ? path->text.size() : 0;
}

std::size_t text_size(const cors_policy& cors) {
  return text_size(cors.origins) + cors.added_bytes();
}

std::size_t text_size(const header_modifier& modifier) {
  return text_size(modifier.changes.removed) + modifier.changes.added_bytes();
}

std::size_t text_size(const url_rewrite& rewrite) {
  return rewrite.hostname.size() + text_size(rewrite.path);
}

std::size_t text_size(const request_redirect& target) {
  return target.hostname.size() + text_size(target.path);
}

std::size_t text_size(const request_mirror&) {
  return 0;
}

std::size_t text_size(const unknown_filter&) {
  return 0;
}

std::size_t text_size(const filter_list& filters) {
  return sum_of(filters, [](const route_filter& filter) {
    return std::visit([](const auto& each) { return text_size(each); }, filter);
  });
}

std::size_t text_size(const route_match& match) {
  const auto of_test = [](const value_match& test) { return test.name.size() + test.value.size(); };
  return match.path.size() + sum_of(match.headers, of_test) + sum_of(match.query, of_test);
}

std::size_t filter_text_size(const route_rule& rule) {
  return text_size(rule.filters)
         + sum_of(rule.backends, [](const backend_ref& each) { return text_size(each.filters); });
}

std::optional<reason> check_text_size(const route& subject, std::size_t in_matches,
                                      std::size_t in_filters) {
  const auto why = text_limit.excess_in(in_matches + in_filters);
  return why ? why : repeated_text_limit.excess_in(in_matches * subject.hostnames.size());
}

/// The limits that can be checked without compiling.
std::optional<reason> check_written_size(const route& subject,
                                         const std::vector<const route_match*>& matches) {
  std::size_t in_matches = 0;
  std::set<std::string> patterns;
  for (const auto* match : matches) {
    in_matches += text_size(*match);
    for (auto& pattern : patterns_in(*match))
      patterns.insert(std::move(pattern));
  }
  const auto why = check_text_size(subject, in_matches, sum_of(subject.rules, filter_text_size));
  return why ? why : pattern_limit.excess_in(patterns.size());
}

/// Compiles patterns until one takes the route past a limit.
struct pattern_budget {
  bool admit(const std::string& pattern) {
    if (patterns.contains(pattern))
      return true;
    if (excess || patterns.size() == pattern_limit.most)
      return false;
    auto compiled = compile_pattern(pattern);
    cells += compiled.table ? compiled.table->transitions.size() : 0;
    steps += compiled.steps;
    excess = cell_limit.excess_in(cells, "at least ");
    excess = excess ? excess : step_limit.excess_in(steps, "at least ");
    if (!excess)
      patterns.emplace(pattern, std::move(compiled));
    return !excess;
  }

  compiled_patterns patterns;
  std::size_t cells = 0;
  std::size_t steps = 0;
  std::optional<reason> excess;
};

std::vector<const route_match*> smallest_first(const std::vector<resolved_rule>& rules) {
  std::vector<const route_match*> matches;
  for (const auto& rule : rules)
    for (const auto& match : rule.matches)
      matches.push_back(&match);
  std::ranges::stable_sort(matches, {}, [](const route_match* each) { return text_size(*each); });
  return matches;
}

} // namespace

measured_route measure(const std::vector<resolved_rule>& rules) {
  if (rules.empty())
    return {};
  const auto& subject = *rules.front().owner;
  const auto matches = smallest_first(rules);
  measured_route measured{check_written_size(subject, matches)};
  pattern_budget budget;
  std::size_t text = 0;
  for (const auto* match : matches) {
    // A route that is too large keeps no filters, so they take no room from its matches.
    text += text_size(*match);
    if (check_text_size(subject, text, 0))
      break;
    if (std::ranges::all_of(patterns_in(*match), [&](auto& each) { return budget.admit(each); }))
      measured.fitting.insert(match);
  }
  measured.patterns = std::move(budget.patterns);
  if (!measured.excess)
    measured.excess = budget.excess;
  return measured;
}

bool is_refused_for_size(const lowered_rule& rule) {
  return rule.why_inexact && rule.why_inexact->what == cause::route_too_large;
}

std::vector<std::string> patterns_in(const route_match& match) {
  std::vector<std::string> patterns;
  if (match.path_type == match_type::regular_expression)
    patterns.push_back(match.path);
  for (const auto* tests : {&match.headers, &match.query})
    for (const auto& test : *tests)
      if (test.type == match_type::regular_expression)
        patterns.push_back(test.value);
  return patterns;
}

} // namespace troupe::rules
