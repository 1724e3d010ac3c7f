#include "adapters/haproxy/path_index.hpp"

#include "adapters/haproxy/conditions.hpp"
#include "adapters/haproxy/quoting.hpp"

#include <fmt/format.h>

namespace troupe::haproxy {
namespace {

/// The `?` stands for the end of the path, since no path holds one.
std::vector<std::string> starts_of(const route_match& match) {
  if (!path_index::can_decide(match.path_type))
    return {""};
  if (!is_unbroken(match.path) || match.path.find('?') != std::string::npos)
    return {};
  if (match.path_type == match_type::exact)
    return {match.path + "?"};
  if (match.path_type == match_type::starts_with)
    return {match.path};
  const auto segments = without_trailing_slashes(match.path);
  return {segments + "?", segments + "/"};
}

} // namespace

bool path_index::can_decide(match_type type) {
  return !is_pattern(type);
}

void path_index::add(int scope, const route_match& match, int entry) {
  for (const auto& start : starts_of(match))
    entries_.emplace(fmt::format("{}:{}", scope, start), entry);
}

std::string path_index::to_map_file() const {
  std::string file;
  // The keys that start the one in hand, shortest first. Sorting has put them before it.
  std::vector<std::pair<std::string_view, int>> shorter;
  for (const auto& [key, entry] : entries_) {
    while (!shorter.empty() && !key.starts_with(shorter.back().first))
      shorter.pop_back();
    // The longest key wins the look-up, so one that a shorter key outranks is left out.
    if (!shorter.empty() && shorter.back().second < entry)
      continue;
    shorter.emplace_back(key, entry);
    file += fmt::format("{} {}\n", key, entry);
  }
  return file;
}

} // namespace troupe::haproxy
