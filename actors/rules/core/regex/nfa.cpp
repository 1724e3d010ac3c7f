#include "actors/rules/core/regex/nfa.hpp"

#include <map>

namespace troupe::rules::regex {
namespace {

constexpr std::size_t most_nodes = 32'768;

/// Builds from the end backwards: each part is given the position that follows it.
class nfa_builder {
public:
  explicit nfa_builder(effort& work) : work_(work) {}

  nfa build(const expression& whole) {
    const auto start = add_to_the_end(whole);
    return {std::move(nodes_), start};
  }

private:
  using position = nfa::position;
  using form = nfa::node::form;

  position add_node(const nfa::node& made) {
    if (nodes_.size() == most_nodes)
      effort::give_up();
    nodes_.push_back(made);
    return static_cast<position>(nodes_.size() - 1);
  }

  position add_to_the_end(const expression& part) { return add(part, add_node({form::matched})); }

  position add(const expression& part, position next) {
    work_.spend(effort::lookup);
    switch (part.is) {
    case expression::form::sequence:
      for (auto each = part.parts.rbegin(); each != part.parts.rend(); ++each)
        next = add(*each, next);
      return next;
    case expression::form::choice:
      return add_choice(part.parts, next);
    case expression::form::one_byte:
      return add_node({.is = form::one_byte, .next = next, .bytes = part.bytes});
    case expression::form::repeat:
      return add_repeat(part, next);
    case expression::form::lookahead:
      return add_node(
          {form::lookahead, next, start_of_sought(part.parts.front()), part.is_negated});
    case expression::form::after:
      break;
    }
    return add_node({.is = form::after, .next = next, .allowed_before = part.allowed_before});
  }

  position add_choice(const std::vector<expression>& alternatives, position next) {
    auto start = add(alternatives.front(), next);
    for (std::size_t index = 1; index < alternatives.size(); ++index)
      start = add_node({form::fork, start, add(alternatives[index], next)});
    return start;
  }

  position add_repeat(const expression& repeat, position next) {
    const auto& part = repeat.parts.front();
    auto start = next;
    int required = repeat.least;
    if (repeat.most == expression::unbounded) {
      const auto loop = add_node({form::fork, next});
      const auto body = add(part, loop);
      nodes_[loop].other = body;
      // The loop's body doubles as the last required copy, or nested `+` would grow exponentially.
      start = required-- > 0 ? body : loop;
    }
    for (int copy = repeat.least; copy < repeat.most; ++copy)
      start = add_node({form::fork, next, add(part, start)});
    for (; required > 0; --required)
      start = add(part, start);
    return start;
  }

  /// The copies that a count makes of a lookahead share what they look for, and so its states.
  position start_of_sought(const expression& sought) {
    if (!sought_starts_.contains(&sought))
      sought_starts_.emplace(&sought, add_to_the_end(sought));
    return sought_starts_.at(&sought);
  }

  effort& work_;
  std::vector<nfa::node> nodes_;
  std::map<const expression*, position> sought_starts_;
};

} // namespace

nfa nfa_of(const expression& whole, effort& work) {
  return nfa_builder{work}.build(whole);
}

} // namespace troupe::rules::regex
