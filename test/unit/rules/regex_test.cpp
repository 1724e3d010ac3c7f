#define CAF_SUITE regex

#include "actors/rules/core/regex.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/property.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <fmt/core.h>

namespace regex_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

std::string times(int count, const std::string& text) {
  std::string all;
  while (count-- > 0)
    all += text;
  return all;
}

class pcre2_pattern {
public:
  explicit pcre2_pattern(const std::string& pattern) {
    int error = 0;
    std::size_t offset = 0;
    code_.reset(pcre2_compile(bytes_of(pattern), pattern.size(), 0, &error, &offset, nullptr));
  }

  bool is_valid() const { return code_ != nullptr; }

  bool is_found_in(const std::string& text) const {
    return pcre2_match(code_.get(), bytes_of(text), text.size(), 0, 0, groups_.get(), nullptr) >= 0;
  }

private:
  static PCRE2_SPTR bytes_of(const std::string& text) {
    return reinterpret_cast<PCRE2_SPTR>(text.data());
  }

  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code_{nullptr, pcre2_code_free};
  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> groups_{
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
};

/// With one anchor a pattern is searched for, and otherwise it must match the whole text.
pcre2_pattern reference_for(const std::string& pattern) {
  const bool has_dollar = pattern.ends_with('$') && !pattern.ends_with("\\$");
  const auto group = "(?:" + pattern + ")";
  return pcre2_pattern{pattern.starts_with('^') != has_dollar ? group : "^" + group + "$"};
}

/// The first text on which the two disagree, in quotes, or else nothing.
std::string disagreement(const std::string& pattern, const automaton& table, const strings& texts) {
  const auto reference = reference_for(pattern);
  if (!pcre2_pattern{pattern}.is_valid() || !reference.is_valid())
    return pattern + " is not valid";
  for (const auto& text : texts)
    if (rules::accepts(table, text) != reference.is_found_in(text))
      return fmt::format("{} on \"{}\"", pattern, text);
  return "";
}

/// Every text of up to three of these bytes.
const strings short_texts = [] {
  strings texts{""};
  for (std::size_t index = 0; texts[index].size() < 3; ++index)
    for (const char letter : std::string{"abA1-\n"})
      texts.push_back(texts[index] + letter);
  return texts;
}();

const strings atoms{"a", "b", "A", ".", "[ab]", "[^a]", "\\w", "\\W", "\\d", "\\n", "\\Qa-\\E"};
const strings assertions{"^",   "$",    "\\b",  "\\B",  "\\A",   "\\z",
                         "\\Z", "(?i)", "(?s)", "(?m)", "(?-i)", "|"};
const strings openings{"(", "(?:", "(?=", "(?!", "(?i:", "(?ms:"};
const strings quantifiers{"*", "+", "?", "*?", "{2}", "{0}", "{0,2}", "{2,}", "(?#c)+"};
const strings fragments{"(",       ")",     "[",     "]",     "[^",        "-",          "{",
                        "}",       ",",     "1",     ":",     "[:",        ":]",         "\\",
                        "\\Q",     "\\E",   "\\x41", "\\0",   "\\c",       "\\1",        "(?",
                        "\\x{61}", "(?<n>", "(?'n'", "(?<=a", "[:upper:]", "[:^lower:]", " "};

std::string well_formed_pattern(int depth) {
  std::string pattern;
  for (int items = 1 + below(3); items > 0; --items) {
    if (one_in(3))
      pattern += one_of(assertions);
    if (depth > 0 && one_in(2)) {
      pattern += one_of(openings);
      pattern += well_formed_pattern(depth - 1) + ")";
    } else {
      pattern += one_of(atoms);
    }
    if (one_in(2))
      pattern += one_of(quantifiers);
  }
  return one_in(4) ? pattern + one_of(assertions) : pattern;
}

void well_formed_patterns_agree() {
  const auto pattern = well_formed_pattern(2);
  const auto [table, why_refused, steps] = rules::compile_pattern(pattern);
  const auto fault = table ? disagreement(pattern, *table, short_texts) : *why_refused;
  demand(fault.empty() || fault == "it is too complex to compile", pattern + ": " + fault);
}

void scrambled_patterns_agree_or_are_refused() {
  std::string pattern;
  for (int pieces = 1 + below(6); pieces > 0; --pieces)
    pattern += one_of(*one_of<const strings*>(
        {&atoms, &assertions, &openings, &quantifiers, &fragments, &fragments}));
  const auto table = rules::automaton_of(pattern);
  const auto fault = table ? disagreement(pattern, *table, short_texts) : "";
  demand(fault.empty(), fault);
}

automaton::state state_after(const std::string& pattern, const std::string& text) {
  const auto table = rules::automaton_of(pattern);
  auto state = table->start;
  for (const unsigned char byte : text)
    state = table->transitions.at(state * table->class_count + table->class_of.at(byte));
  return state;
}

} // namespace

CAF_TEST(a pattern means what it does to PCRE2) {
  CHECK_EQUAL(counterexample(1500, well_formed_patterns_agree), "");
}

CAF_TEST(nothing is accepted that PCRE2 calls invalid or reads otherwise) {
  CHECK_EQUAL(counterexample(6000, scrambled_patterns_agree_or_are_refused), "");
}

CAF_TEST(each class and escape has the bytes that it has in PCRE2) {
  strings patterns{".",      "(?s).",    "[]a]",   "[^]a]",    "[a-]",       "[a-c-e]", "[--a]",
                   "[\\w-]", "[\\b\\]]", "[^\\S]", "[[a]",     "[Z-a]",      "\\xe9",   "\\x9",
                   "\\012",  "\\o{101}", "\\ca",   "\\x{0ff}", "[\\0-\\x20]"};
  for (const char letter : std::string{"aefnrtdDhHsSvVwW_/."})
    patterns.push_back({'\\', letter});
  for (const std::string name : {"alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph",
                                 "lower", "print", "punct", "space", "upper", "word", "xdigit"})
    patterns.insert(patterns.end(), {"[[:" + name + ":]]", "[[:^" + name + ":]]"});
  strings bytes;
  for (int byte = 0; byte < 256; ++byte)
    bytes.emplace_back(1, static_cast<char>(byte));
  for (const auto& each : patterns)
    for (const auto& pattern : {each, "(?i)" + each}) {
      const auto table = rules::automaton_of(pattern);
      CHECK_EQUAL(table ? disagreement(pattern, *table, bytes) : pattern + " is refused", "");
    }
}

CAF_TEST(ordinary patterns fit) {
  const struct {
    std::string pattern, hit, miss;
  } cases[] = {
      {"/users/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
       "/users/123e4567-e89b-12d3-a456-426614174000", "/users/123e4567"},
      {R"(v?(?P<major>0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[\w.-]+)?(\+[\w.-]+)?)", "v1.20.3-rc.1+7",
       "1.02.3"},
      {R"([a-z0-9-]{1,63}(\.[a-z0-9-]{1,63}){0,3})", "a.b.c.d", times(64, "a")},
      {".{1,255}", times(255, "a"), times(256, "a")},
      {R"(\.(css|js|mjs|map|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|eot|mp4|webm|pdf|zip)$)",
       "/a/b.woff2", "/a.json"},
      {"(?i).*(android|iphone|ipad|ipod|blackberry|opera mini|windows phone|mobile).*",
       "Mozilla/5.0 (iPhone)", "curl/8"},
      {"^/(?!api|admin).*", "/shop", "/api/v1"},
      {"/users/{id}/[a-z]", "/users/{id}/a", "/users/7/a"},
  };
  for (const auto& [pattern, hit, miss] : cases) {
    CHECK_EQUAL(rules::check_pattern(pattern).value_or(""), "");
    CAF_CHECK(rules::matches_pattern(pattern, hit) && !rules::matches_pattern(pattern, miss));
  }
}

CAF_TEST(the length of a value does not change the verdict) {
  const auto value = times(32'768, "a");
  CAF_CHECK(rules::matches_pattern(R"((\w|-)+)", value));
  CAF_CHECK(rules::matches_pattern("(a+)+b|a*c", value + "c"));
  CAF_CHECK(!rules::matches_pattern("(a+)+b", value));
}

CAF_TEST(an automaton stops once the rest of the text cannot matter) {
  CHECK_EQUAL(state_after("^/v[0-9]", "/x"), automaton::rejected);
  CHECK_EQUAL(state_after("^/v[0-9]", "/v1"), automaton::accepted);
  CHECK_EQUAL(state_after("^/(?!api).*", "/api"), automaton::rejected);
  CHECK_EQUAL(state_after("(?s)/a.*", "/a"), automaton::accepted);
}

CAF_TEST(what no automaton can do is refused by name) {
  const string_map cases{{R"((a)\1)", "a backreference"},
                         {R"((?<n>a)\k<n>)", "a backreference"},
                         {"(?P<n>a)(?P=n)", "a backreference"},
                         {R"((a)\g{-1})", "a backreference"},
                         {"(?<=a)b", "a lookbehind"},
                         {"(?<!a)b", "a lookbehind"},
                         {"a(?R)?", "recursion"},
                         {"(a)(?-1)", "a subroutine call"},
                         {"(?<n>a)(?&n)", "a subroutine call"},
                         {"(a)?(?(1)b|c)", "a conditional"},
                         {"(?>a*)a", "an atomic group"},
                         {"a*+a", "a possessive quantifier"},
                         {"a{1,2}(?#c)+a", "a possessive quantifier"},
                         {"(?|(a)|(b))", "a branch reset group"},
                         {R"(a\Kb)", "the escape \\K"},
                         {R"(a\R)", "the escape \\R"},
                         {R"(\p{L})", "a Unicode property"},
                         {"a(*SKIP)b", "a verb"},
                         {"(?C1)a", "a callout"},
                         {"(?x)a b", "the flag x"},
                         {"a{,3}", "without a minimum"},
                         {R"([\Qa\E])", "within brackets"}};
  for (const auto& [pattern, want] : cases) {
    CHECK_CONTAINS(rules::check_pattern(pattern).value_or(pattern), want);
    CAF_CHECK(!rules::automaton_of(pattern));
  }
}

CAF_TEST(a pattern that would cost too much is refused after bounded work) {
  const std::pair<std::string, std::string> cases[] = {
      {".*a.{12}", "its automaton has 24585 cells, and the limit is 16384"},
      {".*a.{40}", "too complex"},
      {"((a{999}){999}){999}", "too complex"},
      {"((((){999}){999}){999}){999}", "too complex"},
      {"(a?){8000}", "too complex"},
      {times(200, "(?:(?=.*a)|(?=.*b.))"), "too complex"},
      {times(2048, "(") + times(2048, ")"), "more than 50 deep"}};
  for (const auto& [pattern, want] : cases) {
    const auto compiled = rules::compile_pattern(pattern);
    CHECK_CONTAINS(compiled.why_refused.value_or(""), want);
    CAF_CHECK(compiled.steps < 9'000'000);
  }
}

} // namespace regex_suite
