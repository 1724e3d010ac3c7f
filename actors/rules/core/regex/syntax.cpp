#include "actors/rules/core/regex/syntax.hpp"

namespace troupe::rules::regex {
namespace {

preceding_set only(preceding kind) {
  return preceding_set{}.set(static_cast<std::size_t>(kind));
}

expression after(preceding_set allowed) {
  return {.is = expression::form::after, .allowed_before = allowed};
}

expression around(expression::form is, expression part) {
  expression made{is};
  made.parts.push_back(std::move(part));
  return made;
}

} // namespace

expression sequence_of(std::vector<expression> parts) {
  return {expression::form::sequence, std::move(parts)};
}

expression choice_of(std::vector<expression> parts) {
  return {expression::form::choice, std::move(parts)};
}

expression one_byte_of(const byte_set& bytes) {
  return {.is = expression::form::one_byte, .bytes = bytes};
}

expression repeated(expression part, int least, int most) {
  auto made = around(expression::form::repeat, std::move(part));
  made.least = least;
  made.most = most;
  return made;
}

expression followed_by(expression part) {
  return around(expression::form::lookahead, std::move(part));
}

expression not_followed_by(expression part) {
  auto made = followed_by(std::move(part));
  made.is_negated = true;
  return made;
}

expression any_byte() {
  return one_byte_of(~byte_set{});
}

expression start_of_text() {
  return after(only(preceding::nothing));
}

expression end_of_text() {
  return not_followed_by(any_byte());
}

expression end_or_final_newline() {
  return not_followed_by(
      choice_of({one_byte_of(~just('\n')), sequence_of({any_byte(), any_byte()})}));
}

/// In PCRE2 a final newline starts no line.
expression start_of_line() {
  return choice_of(
      {start_of_text(), sequence_of({after(only(preceding::newline)), followed_by(any_byte())})});
}

expression end_of_line() {
  return not_followed_by(one_byte_of(~just('\n')));
}

expression word_boundary() {
  const auto word_byte = one_byte_of(word_bytes());
  return choice_of({sequence_of({after(only(preceding::word_byte)), not_followed_by(word_byte)}),
                    sequence_of({after(~only(preceding::word_byte)), followed_by(word_byte)})});
}

} // namespace troupe::rules::regex
