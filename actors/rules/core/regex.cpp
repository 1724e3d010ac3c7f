#include "actors/rules/core/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <memory>

namespace troupe::rules {
namespace {

const unsigned char* bytes_of(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

struct compiled {
  explicit compiled(const std::string& pattern)
      : code(pcre2_compile(bytes_of(pattern), pattern.size(), 0, &error, &offset, nullptr),
             pcre2_code_free) {}

  std::string describe_error() const {
    std::array<unsigned char, 256> text{};
    pcre2_get_error_message(error, text.data(), text.size());
    return reinterpret_cast<const char*>(text.data());
  }

  int error = 0;
  std::size_t offset = 0;
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code;
};

bool has_one_anchor(const std::string& pattern) {
  return pattern.starts_with('^') != (pattern.ends_with('$') && !pattern.ends_with("\\$"));
}

} // namespace

std::string as_search(const std::string& pattern) {
  const auto group = "(?:" + pattern + ")";
  return "(*LIMIT_MATCH=100000)" + (has_one_anchor(pattern) ? group : "^" + group + "$");
}

std::optional<std::string> check_pattern(const std::string& pattern) {
  // Alone too, or it could close the group that it is put in.
  for (const auto& form : {pattern, as_search(pattern)})
    if (const compiled attempt{form}; !attempt.code)
      return attempt.describe_error();
  // HAProxy compiles each to machine code, and refuses its whole configuration if that fails.
  compiled search{as_search(pattern)};
  search.error = pcre2_jit_compile(search.code.get(), PCRE2_JIT_COMPLETE);
  if (search.error < 0 && search.error != PCRE2_ERROR_JIT_BADOPTION)
    return "PCRE2's JIT compiler refuses it";
  return std::nullopt;
}

bool matches_pattern(const std::string& pattern, const std::string& text) {
  const compiled search{as_search(pattern)};
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> groups{
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  return search.code
         && pcre2_match(search.code.get(), bytes_of(text), text.size(), 0, 0, groups.get(), nullptr)
                >= 0;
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
