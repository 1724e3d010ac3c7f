#include "actors/rules/core/regex/determinize.hpp"

// A state is a set of threads, and matches if any of them does. A thread is a position in the NFA,
// with an obligation for each lookahead that it has passed and that the text has yet to decide. An
// obligation is itself a state, which advances with the thread. It is always made before any state
// that refers to it, so states can be completed in the order in which they were made.

#include <algorithm>
#include <limits>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace troupe::rules::regex {
namespace {

/// Minimizing often shrinks a table several times over, so this is above the limit on the result.
constexpr std::size_t most_draft_cells = 65'536;

struct obligation {
  automaton::state sought = automaton::rejected;
  /// This is no `bool`, since a list's hash would read the padding after one.
  std::uint16_t is_negated = 0;

  bool is_met_by(bool matches) const { return matches != (is_negated != 0); }
  auto operator<=>(const obligation&) const = default;
};

/// The number of a list of obligations.
using obligations_id = std::uint16_t;
constexpr obligations_id no_obligations = 0;

struct thread {
  nfa::position at = 0;
  obligations_id pending = no_obligations;

  auto operator<=>(const thread&) const = default;
};

struct list_hash {
  template <class T>
  std::size_t operator()(const std::vector<T>& list) const {
    static_assert(std::has_unique_object_representations_v<T>);
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T)});
  }
};

/// Numbers each distinct set from 0. A reference to a set stays valid.
template <class T>
class numbered_sets {
public:
  std::uint16_t number_of(std::vector<T> items, effort& work) {
    work.spend(effort::lookup + 4 * items.size());
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
    if (size() > std::numeric_limits<std::uint16_t>::max())
      effort::give_up();
    const auto [entry, is_new] =
        numbers_.try_emplace(std::move(items), static_cast<std::uint16_t>(size()));
    if (is_new)
      sets_.push_back(&entry->first);
    return entry->second;
  }

  const std::vector<T>& operator[](std::size_t number) const { return *sets_[number]; }
  std::size_t size() const { return sets_.size(); }

private:
  std::unordered_map<std::vector<T>, std::uint16_t, list_hash> numbers_;
  std::vector<const std::vector<T>*> sets_;
};

/// The fewest classes of which each set in the NFA, and each kind of `preceding`, is a union.
std::vector<byte_set> byte_classes_of(const nfa& source, effort& work) {
  std::vector<byte_set> classes{just('\n'), word_bytes(), ~(just('\n') | word_bytes())};
  std::unordered_set<byte_set> seen;
  for (const auto& node : source.nodes) {
    if (!seen.insert(node.bytes).second)
      continue;
    work.spend(classes.size());
    for (auto index = classes.size(); index-- > 0;)
      if (const auto inside = classes[index] & node.bytes;
          inside.any() && inside != classes[index]) {
        classes[index] &= ~inside;
        classes.push_back(inside);
      }
  }
  return classes;
}

preceding kind_of(unsigned char byte) {
  static const auto word = word_bytes();
  if (byte == '\n')
    return preceding::newline;
  return word[byte] ? preceding::word_byte : preceding::other_byte;
}

class subset_builder {
public:
  subset_builder(const nfa& source, effort& work)
      : source_(source), work_(work), last_visits_(source.nodes.size()) {
    obligations_.number_of({}, work_);
    // These take the numbers of `rejected` and `accepted`.
    states_.number_of({}, work_);
    states_.number_of({thread{first_matched}}, work_);
  }

  automaton build() {
    const auto samples = assign_classes();
    made_.start = state_from({thread{source_.start}}, preceding::nothing);
    for (std::size_t index = 0; index < states_.size(); ++index) {
      if (states_.size() * samples.size() > most_draft_cells)
        effort::give_up();
      made_.is_final.push_back(std::ranges::any_of(
          states_[index], [this](const thread& each) { return may_end_here(each); }));
      for (const auto byte : samples)
        made_.transitions.push_back(state_after(states_[index], byte));
    }
    return std::move(made_);
  }

private:
  using form = nfa::node::form;

  /// The NFA is built backwards, so its end comes first.
  static constexpr nfa::position first_matched = 0;

  /// Returns a byte of each class.
  std::vector<unsigned char> assign_classes() {
    const auto classes = byte_classes_of(source_, work_);
    std::vector<unsigned char> samples(classes.size());
    for (std::size_t index = 0; index < classes.size(); ++index)
      for (std::size_t byte = 0; byte < made_.class_of.size(); ++byte)
        if (classes[index][byte]) {
          made_.class_of[byte] = static_cast<std::uint8_t>(index);
          samples[index] = static_cast<unsigned char>(byte);
        }
    made_.class_count = classes.size();
    return samples;
  }

  bool may_end_here(const thread& one) const {
    return source_.nodes[one.at].is == form::matched
           && std::ranges::all_of(obligations_[one.pending], [this](const obligation& each) {
                return each.is_met_by(made_.is_final[each.sought]);
              });
  }

  automaton::state state_after(const std::vector<thread>& threads, unsigned char byte) {
    work_.spend(threads.size());
    std::vector<thread> moved;
    for (const auto& each : threads) {
      const auto& node = source_.nodes[each.at];
      if (node.is != form::matched && !node.bytes[byte])
        continue;
      if (const auto pending = obligations_after(each.pending, byte))
        moved.push_back({node.is == form::matched ? each.at : node.next, *pending});
    }
    return state_from(moved, kind_of(byte));
  }

  std::optional<obligations_id> obligations_after(obligations_id before, unsigned char byte) {
    if (before == no_obligations)
      return before;
    auto advanced = obligations_[before];
    for (auto& each : advanced)
      each.sought = made_.transitions[each.sought * made_.class_count + made_.class_of[byte]];
    return undecided_of(std::move(advanced));
  }

  /// Gives nothing if one of them can no longer be met.
  std::optional<obligations_id> undecided_of(std::vector<obligation> all) {
    work_.spend(effort::lookup + all.size());
    const auto is_decided = [](const obligation& each) {
      return each.sought == automaton::rejected || each.sought == automaton::accepted;
    };
    for (const auto& each : all)
      if (is_decided(each) && !each.is_met_by(each.sought == automaton::accepted))
        return std::nullopt;
    std::erase_if(all, is_decided);
    return obligations_.number_of(std::move(all), work_);
  }

  automaton::state state_from(const std::vector<thread>& seeds, preceding before) {
    work_.spend(effort::lookup + seeds.size());
    auto& known = states_by_seeds_.at(static_cast<std::size_t>(before));
    if (const auto found = known.find(seeds); found != known.end())
      return found->second;
    auto threads = closure_of(seeds, before);
    const bool has_matched = std::ranges::any_of(threads, [this](const thread& each) {
      return source_.nodes[each.at].is == form::matched && each.pending == no_obligations;
    });
    const auto state =
        has_matched ? automaton::accepted : states_.number_of(std::move(threads), work_);
    known.emplace(seeds, state);
    return state;
  }

  /// Follows each thread as far as it goes without a byte.
  std::vector<thread> closure_of(std::vector<thread> unexplored, preceding before) {
    const auto visit = ++visit_count_;
    std::set<thread> seen_with_obligations;
    std::vector<thread> resting;
    while (!unexplored.empty()) {
      const auto one = unexplored.back();
      unexplored.pop_back();
      work_.spend(one.pending == no_obligations ? 2 : 2 * effort::lookup);
      const bool is_new = one.pending == no_obligations
                              ? std::exchange(last_visits_[one.at], visit) != visit
                              : seen_with_obligations.insert(one).second;
      if (is_new && !follow(one, before, unexplored))
        resting.push_back(one);
    }
    return resting;
  }

  /// Adds the threads that `one` leads to without a byte. Returns false if it must wait for one.
  bool follow(const thread& one, preceding before, std::vector<thread>& found) {
    const auto& node = source_.nodes[one.at];
    if (node.is == form::fork) {
      found.push_back({node.next, one.pending});
      found.push_back({node.other, one.pending});
    } else if (node.is == form::after) {
      if (node.allowed_before[static_cast<std::size_t>(before)])
        found.push_back({node.next, one.pending});
    } else if (node.is == form::lookahead) {
      if (const auto pending = with_obligation(one.pending, node, before))
        found.push_back({node.next, *pending});
    }
    return node.is != form::one_byte && node.is != form::matched;
  }

  std::optional<obligations_id> with_obligation(obligations_id pending, const nfa::node& lookahead,
                                                preceding before) {
    auto all = obligations_[pending];
    all.push_back({state_from({thread{lookahead.other}}, before), lookahead.is_negated});
    return undecided_of(std::move(all));
  }

  const nfa& source_;
  effort& work_;
  automaton made_;
  numbered_sets<thread> states_;
  numbered_sets<obligation> obligations_;
  /// Most bytes move the same threads, so most closures are needed many times.
  std::array<std::unordered_map<std::vector<thread>, automaton::state, list_hash>,
             kinds_of_preceding>
      states_by_seeds_;
  /// By position: the closure that last reached it without obligations. A lookahead has positions
  /// of its own, so its closure does not disturb the one that it is within.
  std::vector<std::size_t> last_visits_;
  std::size_t visit_count_ = 0;
};

} // namespace

automaton determinize(const nfa& source, effort& work) {
  return subset_builder{source, work}.build();
}

} // namespace troupe::rules::regex
