#include "adapters/system/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>
#include <utility>

namespace troupe {
namespace {

bool same_letter(unsigned char one, unsigned char other) {
  return std::tolower(one) == std::tolower(other);
}

/// Levenshtein's, ignoring case. Two neighbours that have changed places count as one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  auto above = row;
  for (std::size_t down = 1; down <= from.size(); ++down) {
    const auto two_above = std::exchange(above, row);
    row[0] = down;
    for (std::size_t at = 1; at <= to.size(); ++at) {
      const auto replaced = above[at - 1] + (same_letter(from[down - 1], to[at - 1]) ? 0 : 1);
      row[at] = std::min({replaced, above[at] + 1, row[at - 1] + 1});
      if (down > 1 && at > 1 && same_letter(from[down - 1], to[at - 2])
          && same_letter(from[down - 2], to[at - 1]))
        row[at] = std::min(row[at], two_above[at - 2] + 1);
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

std::string_view likely_name(std::string_view word, const std::vector<std::string_view>& known) {
  constexpr std::size_t shortest_part = 3;
  const auto near = near_miss(word, known);
  if (word.size() < shortest_part || (!near.empty() && edit_distance(word, near) < 2))
    return near;
  std::string_view whole;
  for (const auto candidate : known)
    if (candidate.find(word) != std::string_view::npos
        && (whole.empty() || candidate.size() < whole.size()))
      whole = candidate;
  return whole.empty() ? near : whole;
}

std::string did_you_mean(std::string_view meant) {
  return meant.empty() ? "" : fmt::format("; did you mean {}?", meant);
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& known) {
  return did_you_mean(near_miss(word, known));
}

std::string path_suggestion(const std::string& path) {
  namespace fs = std::filesystem;
  const auto typed = fs::path{path}.has_filename() ? fs::path{path} : fs::path{path}.parent_path();
  const auto folder = typed.parent_path();
  std::set<std::string> names;
  std::error_code unreadable;
  for (fs::directory_iterator each{folder.empty() ? "." : folder, unreadable}; each != end(each);
       each.increment(unreadable))
    names.insert(each->path().filename());
  const auto meant = near_miss(typed.filename().string(), views_of(names));
  return meant.empty() || meant == typed.filename() ? "" : did_you_mean((folder / meant).string());
}

std::string alternatives(const std::vector<std::string_view>& words) {
  if (words.size() == 1)
    return std::string{words.front()};
  return fmt::format("{} or {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back());
}

} // namespace troupe
