#pragma once

#include "actors/rules/core/regex/syntax.hpp"

namespace troupe::rules::regex {

/// The work of compiling one pattern. It is counted and not timed, so that every replica and
/// `troupe plan` refuse the same patterns.
class effort {
public:
  /// The steps that an allocation or a look-up in a hash table counts for.
  static constexpr std::size_t lookup = 16;

  [[noreturn]] static void give_up() { throw refusal{"it is too complex to compile"}; }

  void spend(std::size_t steps) {
    spent_ += steps;
    if (spent_ > most_steps)
      give_up();
  }

  std::size_t spent() const { return spent_; }

private:
  static constexpr std::size_t most_steps = 8'000'000;

  std::size_t spent_ = 0;
};

} // namespace troupe::rules::regex
