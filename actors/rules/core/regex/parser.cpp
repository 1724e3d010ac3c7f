#include "actors/rules/core/regex/parser.hpp"

#include "actors/rules/core/regex/characters.hpp"

#include <charconv>
#include <set>
#include <string>

namespace troupe::rules::regex {
namespace {

/// This bounds the recursion of every stage.
constexpr int deepest_nesting = 50;
constexpr std::size_t longest_group_name = 32;
constexpr std::string_view decimal_digits = "0123456789";

struct flags {
  bool ignores_case = false;
  bool dot_takes_newline = false;
  bool is_multiline = false;
};

struct count {
  int least = 0;
  int most = expression::unbounded;
};

int count_from(std::string_view digits) {
  std::uint16_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc{})
    throw refusal{"it has a count above 65535"};
  return number;
}

/// Braces that hold no count are plain text.
std::optional<count> read_braced_count(scanner& source) {
  auto ahead = source;
  if (!ahead.consume("{"))
    return std::nullopt;
  const auto inside = ahead.take_any_of("0123456789, \t");
  if (!ahead.consume("}") || inside.find_first_of(decimal_digits) == std::string_view::npos
      || std::ranges::count(inside, ',') > 1)
    return std::nullopt;
  // These are text up to PCRE2 10.42 and counts after it, so the author may mean either.
  if (inside.starts_with(',') || inside.find_first_of(" \t") != std::string_view::npos)
    throw refusal{"it has a count with a space or without a minimum"};
  source = ahead;
  scanner numbers{inside};
  const int least = count_from(numbers.take_any_of(decimal_digits));
  if (!numbers.consume(","))
    return count{least, least};
  if (numbers.rest.empty())
    return count{least};
  const int most = count_from(numbers.rest);
  if (most < least)
    throw refusal{"it has a count that is out of order"};
  return count{least, most};
}

std::optional<count> read_quantifier(scanner& source) {
  if (source.consume("*"))
    return count{0};
  if (source.consume("+"))
    return count{1};
  return source.consume("?") ? count{0, 1} : read_braced_count(source);
}

/// `source` is just past a group's parenthesis.
void refuse_unsupported_group(scanner source) {
  static const std::pair<std::string_view, const char*> constructs[] = {
      {"?<=", "a lookbehind"},
      {"?<!", "a lookbehind"},
      {"?<*", "a lookbehind"},
      {"?*", "a non-atomic lookahead"},
      {"?>", "an atomic group"},
      {"?(", "a conditional"},
      {"?|", "a branch reset group"},
      {"?C", "a callout"},
      {"?P=", "a backreference"},
      {"?P>", "a subroutine call"},
      {"?&", "a subroutine call"},
      {"?R", "recursion"},
      {"*", "a verb or an option that starts with (*"}};
  for (const auto& [start, name] : constructs)
    if (source.rest.starts_with(start))
      throw refusal{std::string{"it has "} + name};
  if (!source.consume("?"))
    return;
  source.take_any_of("+-", 1);
  if (source.is_at_one_of(decimal_digits))
    throw refusal{"it has recursion or a subroutine call"};
}

void set_flag(flags& active, char letter, bool is_on) {
  if (letter == 'i')
    active.ignores_case = is_on;
  else if (letter == 's')
    active.dot_takes_newline = is_on;
  else if (letter == 'm')
    active.is_multiline = is_on;
  else if (letter >= 'A' && letter <= 'z' && letter != 'U') // Greed changes no verdict.
    throw refusal{std::string{"it has the flag "} + letter};
  else if (letter != 'U')
    throw refusal{"it has a malformed group"};
}

class parser {
public:
  explicit parser(std::string_view pattern) : source_{pattern} {}

  expression read_pattern() {
    auto whole = read_alternatives();
    if (!source_.rest.empty())
      throw refusal{"it has a closing parenthesis too many"};
    return whole;
  }

private:
  expression read_alternatives() {
    std::vector<expression> alternatives;
    alternatives.push_back(read_sequence());
    while (source_.consume("|"))
      alternatives.push_back(read_sequence());
    return choice_of(std::move(alternatives));
  }

  expression read_sequence() {
    std::vector<expression> items;
    while (is_quoted() || !(source_.rest.empty() || source_.is_at_one_of("|)"))) {
      if (auto anchor = read_anchor())
        items.push_back(std::move(*anchor));
      else if (auto item = read_item())
        items.push_back(with_quantifier(std::move(*item)));
    }
    return sequence_of(std::move(items));
  }

  /// Skips comments and the marks of quoting, and says whether the next byte is within `\Q…\E`.
  bool is_quoted() {
    while (true) {
      if (source_.consume("\\E"))
        is_quoting_ = false;
      else if (!is_quoting_ && source_.consume("\\Q"))
        is_quoting_ = true;
      else if (!is_quoting_ && source_.consume("(?#"))
        skip_comment();
      else if (is_quoting_ && source_.rest.empty())
        throw refusal{"it has \\Q without \\E"};
      else
        return is_quoting_;
    }
  }

  void skip_comment() {
    source_.take(source_.rest.find(')'));
    expect_closing_parenthesis();
  }

  void expect_closing_parenthesis() {
    if (!source_.consume(")"))
      throw refusal{"it lacks a closing parenthesis"};
  }

  std::optional<expression> read_anchor() {
    if (is_quoting_)
      return std::nullopt;
    if (source_.consume("^"))
      return flags_.is_multiline ? start_of_line() : start_of_text();
    if (source_.consume("$"))
      return flags_.is_multiline ? end_of_line() : end_or_final_newline();
    if (source_.consume("\\A"))
      return start_of_text();
    if (source_.consume("\\Z"))
      return end_or_final_newline();
    if (source_.consume("\\z"))
      return end_of_text();
    if (source_.consume("\\b"))
      return word_boundary();
    if (source_.consume("\\B"))
      return not_followed_by(word_boundary());
    return std::nullopt;
  }

  /// Gives nothing for a group that only sets flags.
  std::optional<expression> read_item() {
    if (is_quoting_)
      return literal(just(source_.take_one()));
    if (read_quantifier(source_))
      throw refusal{"it has a quantifier with nothing to repeat"};
    const char letter = source_.take_one();
    switch (letter) {
    case '(':
      return read_group();
    case '[':
      return one_byte_of(read_class(source_, flags_.ignores_case));
    case '.':
      return flags_.dot_takes_newline ? any_byte() : one_byte_of(~just('\n'));
    case '\\':
      return literal(read_escape(source_));
    default:
      return literal(just(letter));
    }
  }

  expression literal(const byte_set& bytes) const {
    return one_byte_of(flags_.ignores_case ? in_either_case(bytes) : bytes);
  }

  expression with_quantifier(expression item) {
    const auto times = is_quoted() ? std::nullopt : read_quantifier(source_);
    if (!times)
      return item;
    // A lazy quantifier matches the same texts as a greedy one.
    if (!is_quoted() && !source_.consume("?") && source_.consume("+"))
      throw refusal{"it has a possessive quantifier"};
    return repeated(std::move(item), times->least, times->most);
  }

  std::optional<expression> read_group() {
    refuse_unsupported_group(source_);
    if (source_.consume("?="))
      return followed_by(read_group_body(flags_));
    if (source_.consume("?!"))
      return not_followed_by(read_group_body(flags_));
    if (source_.consume("?<") || source_.consume("?P<"))
      read_group_name('>');
    else if (source_.consume("?'"))
      read_group_name('\'');
    else if (source_.consume("?"))
      return read_group_with_flags();
    return read_group_body(flags_);
  }

  void read_group_name(char end) {
    const bool starts_with_digit = source_.is_at_one_of(decimal_digits);
    const auto name = source_.take(source_.rest.find(end));
    const auto is_word_byte = [](unsigned char each) { return word_bytes().test(each); };
    if (name.empty() || name.size() > longest_group_name || starts_with_digit
        || !std::ranges::all_of(name, is_word_byte) || !source_.consume({&end, 1}))
      throw refusal{"it has a malformed name for a group"};
    if (!group_names_.insert(name).second)
      throw refusal{"it has two groups with the same name"};
  }

  std::optional<expression> read_group_with_flags() {
    auto changed = flags_;
    bool is_on = true;
    while (!source_.rest.empty() && !source_.is_at_one_of(":)")) {
      if (is_on && source_.consume("-"))
        is_on = false;
      else
        set_flag(changed, source_.take_one(), is_on);
    }
    if (source_.consume(":"))
      return read_group_body(changed);
    expect_closing_parenthesis();
    flags_ = changed;
    return std::nullopt;
  }

  expression read_group_body(flags inside) {
    if (++depth_ > deepest_nesting)
      throw refusal{"it nests groups more than " + std::to_string(deepest_nesting) + " deep"};
    const auto outside = flags_;
    flags_ = inside;
    auto body = read_alternatives();
    expect_closing_parenthesis();
    flags_ = outside;
    --depth_;
    return body;
  }

  scanner source_;
  /// A change lasts to the end of its group, through any later alternatives.
  flags flags_;
  bool is_quoting_ = false;
  int depth_ = 0;
  std::set<std::string_view> group_names_;
};

} // namespace

expression parse(std::string_view pattern) {
  return parser{pattern}.read_pattern();
}

} // namespace troupe::rules::regex
