#include "adapters/manifests/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace troupe::manifests {
namespace {

bool same_letter(unsigned char one, unsigned char other) {
  return std::tolower(one) == std::tolower(other);
}

/// Levenshtein's, ignoring case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    auto diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const auto replaced = diagonal + (same_letter(letter, to[at - 1]) ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

} // namespace

std::string_view near_miss(std::string_view word, const std::vector<std::string_view>& known) {
  std::string_view closest;
  std::size_t too_far = word.size() < 4 ? 2 : 3;
  for (const auto candidate : known) {
    if (word.size() >= candidate.size() + too_far)
      continue;
    if (const auto distance = edit_distance(word, candidate); distance < too_far) {
      closest = candidate;
      too_far = distance;
    }
  }
  return closest;
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& known) {
  const auto closest = near_miss(word, known);
  return closest.empty() ? "" : fmt::format("; did you mean {}?", closest);
}

std::string alternatives(const std::vector<std::string_view>& words) {
  if (words.size() == 1)
    return std::string{words.front()};
  return fmt::format("{} or {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back());
}

} // namespace troupe::manifests
