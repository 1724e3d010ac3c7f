#include "actors/rules/core/regex.hpp"

#include "actors/rules/core/regex/determinize.hpp"
#include "actors/rules/core/regex/minimize.hpp"
#include "actors/rules/core/regex/parser.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

bool has_one_anchor(const std::string& pattern) {
  return pattern.starts_with('^') != (pattern.ends_with('$') && !pattern.ends_with("\\$"));
}

/// What a text must start with, to match.
regex::expression anchored(const std::string& pattern) {
  using namespace regex;
  if (has_one_anchor(pattern))
    return sequence_of({repeated(any_byte(), 0, expression::unbounded), parse(pattern)});
  return sequence_of({parse(pattern), end_or_final_newline()});
}

automaton build_automaton(const std::string& pattern, regex::effort& work) {
  auto table = regex::minimize(regex::determinize(regex::nfa_of(anchored(pattern), work), work));
  if (table.transitions.size() > most_cells_per_pattern)
    throw regex::refusal{fmt::format("its automaton has {} cells, and the limit is {}",
                                     table.transitions.size(), most_cells_per_pattern)};
  return table;
}

} // namespace

compiled_pattern compile_pattern(const std::string& pattern) {
  compiled_pattern compiled;
  regex::effort work;
  try {
    compiled.table = build_automaton(pattern, work);
  } catch (const regex::refusal& why) {
    compiled.why_refused = why.what();
  }
  compiled.steps = work.spent();
  return compiled;
}

bool accepts(const automaton& table, std::string_view text) {
  auto state = table.start;
  for (const unsigned char byte : text)
    state = table.transitions[state * table.class_count + table.class_of[byte]];
  return table.is_final[state];
}

std::optional<std::string> check_pattern(const std::string& pattern) {
  return compile_pattern(pattern).why_refused;
}

boxed<automaton> automaton_of(const std::string& pattern) {
  return compile_pattern(pattern).table;
}

bool matches_pattern(const std::string& pattern, const std::string& text) {
  const auto table = automaton_of(pattern);
  return table && accepts(*table, text);
}

std::string certain_prefix_of(const std::string& pattern) {
  const bool has_caret = pattern.starts_with('^');
  if (pattern.find('|') != std::string::npos || (has_one_anchor(pattern) && !has_caret))
    return {};
  const auto body = pattern.substr(has_caret ? 1 : 0);
  auto prefix = body.substr(0, body.find_first_of(R"(\.*+?()[]{}^$)"));
  // What follows may make the last letter optional, even from behind a comment.
  const auto rest = body.substr(prefix.size());
  const bool is_last_certain = rest.empty() || rest.find_first_of(".+[") == 0;
  if (!is_last_certain && !prefix.empty())
    prefix.pop_back();
  // A condition is JSON text, so it cannot end within a character.
  const auto beyond_ascii =
      std::ranges::find_if(prefix, [](unsigned char each) { return each > 0x7f; });
  return {prefix.begin(), beyond_ascii};
}

} // namespace troupe::rules
