#include "actors/rules/core/regex/minimize.hpp"

#include <map>
#include <numeric>
#include <optional>
#include <utility>

namespace troupe::rules::regex {
namespace {

/// States in blocks, which split in time proportional to the number of states that are named.
class state_partition {
public:
  explicit state_partition(std::size_t count)
      : states_(count), places_(count), block_of_(count), blocks_{{0, count}} {
    std::iota(states_.begin(), states_.end(), 0);
    std::iota(places_.begin(), places_.end(), 0);
  }

  std::size_t block_count() const { return blocks_.size(); }
  std::size_t block_of(std::size_t state) const { return block_of_[state]; }

  std::vector<std::size_t> members_of(std::size_t number) const {
    return {states_.data() + blocks_[number].begin, states_.data() + blocks_[number].end};
  }

  /// Parts these distinct states from the others of their blocks. The smaller part is the new one.
  void separate(const std::vector<std::size_t>& chosen) {
    for (const auto state : chosen)
      mark(state);
    for (const auto state : chosen)
      split(block_of_[state]);
  }

private:
  /// A range of `states_`, in which those that are marked come first.
  struct block {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t marked = 0;
  };

  void mark(std::size_t state) {
    auto& its = blocks_[block_of_[state]];
    const auto displaced = states_[its.begin + its.marked++];
    std::swap(states_[places_[state]], states_[places_[displaced]]);
    std::swap(places_[state], places_[displaced]);
  }

  void split(std::size_t number) {
    const auto [begin, end, marked] = blocks_[number];
    blocks_[number].marked = 0;
    if (marked == 0 || marked == end - begin)
      return;
    block smaller{begin, begin + marked};
    block larger{begin + marked, end};
    if (2 * marked > end - begin)
      std::swap(smaller, larger);
    for (auto place = smaller.begin; place < smaller.end; ++place)
      block_of_[states_[place]] = blocks_.size();
    blocks_[number] = larger;
    blocks_.push_back(smaller);
  }

  std::vector<std::size_t> states_;
  /// By state: its index in `states_`.
  std::vector<std::size_t> places_;
  std::vector<std::size_t> block_of_;
  std::vector<block> blocks_;
};

/// The states that lead to a state on a class, at `state * class_count + class`.
std::vector<std::vector<automaton::state>> sources_in(const automaton& draft) {
  std::vector<std::vector<automaton::state>> sources(draft.transitions.size());
  for (std::size_t cell = 0; cell < draft.transitions.size(); ++cell)
    sources[draft.transitions[cell] * draft.class_count + cell % draft.class_count].push_back(
        static_cast<automaton::state>(cell / draft.class_count));
  return sources;
}

/// Hopcroft's algorithm. Each new block is the smaller part of a split, and is used once to split
/// the others.
state_partition equivalent_states(const automaton& draft) {
  state_partition blocks{draft.is_final.size()};
  std::vector<std::size_t> chosen;
  for (std::size_t state = 0; state < draft.is_final.size(); ++state)
    if (draft.is_final[state])
      chosen.push_back(state);
  blocks.separate(chosen);

  const auto sources = sources_in(draft);
  for (std::size_t splitter = 1; splitter < blocks.block_count(); ++splitter) {
    const auto targets = blocks.members_of(splitter);
    for (std::size_t column = 0; column < draft.class_count; ++column) {
      chosen.clear();
      for (const auto target : targets)
        for (const auto source : sources[target * draft.class_count + column])
          chosen.push_back(source);
      blocks.separate(chosen);
    }
  }
  return blocks;
}

/// Keeps one state of each block that a text can reach.
automaton with_states_merged(const automaton& draft) {
  const auto blocks = equivalent_states(draft);
  std::vector<std::optional<automaton::state>> numbers(blocks.block_count());
  std::vector<automaton::state> kept;
  const auto renumbered = [&](automaton::state old) {
    auto& number = numbers[blocks.block_of(old)];
    if (!number) {
      number = static_cast<automaton::state>(kept.size());
      kept.push_back(old);
    }
    return *number;
  };
  renumbered(automaton::rejected);
  renumbered(automaton::accepted);
  automaton merged{draft.class_of, draft.class_count, renumbered(draft.start)};
  while (merged.is_final.size() < kept.size()) {
    const auto old = kept[merged.is_final.size()];
    merged.is_final.push_back(draft.is_final[old]);
    for (std::size_t column = 0; column < draft.class_count; ++column)
      merged.transitions.push_back(renumbered(draft.transitions[old * draft.class_count + column]));
  }
  return merged;
}

automaton with_classes_merged(const automaton& draft) {
  std::vector<std::vector<automaton::state>> columns(draft.class_count);
  for (std::size_t cell = 0; cell < draft.transitions.size(); ++cell)
    columns[cell % draft.class_count].push_back(draft.transitions[cell]);
  std::map<std::vector<automaton::state>, std::uint8_t> numbers;
  std::vector<std::uint8_t> new_classes;
  new_classes.reserve(columns.size());
  for (auto& column : columns)
    new_classes.push_back(
        numbers.try_emplace(std::move(column), static_cast<std::uint8_t>(numbers.size()))
            .first->second);

  automaton merged{.class_count = numbers.size(), .start = draft.start, .is_final = draft.is_final};
  for (std::size_t byte = 0; byte < merged.class_of.size(); ++byte)
    merged.class_of[byte] = new_classes[draft.class_of[byte]];
  merged.transitions.resize(merged.is_final.size() * merged.class_count);
  for (const auto& [column, number] : numbers)
    for (std::size_t state = 0; state < column.size(); ++state)
      merged.transitions[state * merged.class_count + number] = column[state];
  return merged;
}

} // namespace

automaton minimize(const automaton& draft) {
  return with_classes_merged(with_states_merged(draft));
}

} // namespace troupe::rules::regex
