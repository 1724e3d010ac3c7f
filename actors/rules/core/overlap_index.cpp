#include "actors/rules/core/overlap_index.hpp"

#include "actors/rules/core/hostnames.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

/// What every path that passes starts with. `overlap` takes `/` to start any text at all.
std::string_view start_of(const plain_test& test) {
  const bool starts_anyhow = test.type == match_type::ends_with
                             || (test.type == match_type::starts_with && test.text == "/");
  return starts_anyhow ? std::string_view{} : test.text;
}

/// Calls `visit` for each value of the map whose hostname is wider than this one.
void for_each_wider(auto& by_hostname, std::string_view hostname, auto visit) {
  for (std::string each{hostname}; !each.empty();) {
    each = wider(each);
    if (const auto found = by_hostname.find(each); found != by_hostname.end())
      visit(found->second);
  }
}

} // namespace

overlap_index::overlap_index(std::vector<entry> entries) : entries_(std::move(entries)) {
  for (const auto& each : entries_)
    by_hostname_.try_emplace(each.hostname);
  for (std::size_t position = 0; position < entries_.size(); ++position) {
    const auto& [hostname, paths, is_listed] = entries_[position];
    if (!is_listed)
      continue;
    const auto add_to = [&](path_index& index) {
      for (const auto& test : *paths)
        index.add(test, position);
    };
    add_to(by_hostname_.at(hostname).own);
    for_each_wider(by_hostname_, hostname, [&](host_index& wide) { add_to(wide.narrower); });
  }
  for (auto& [hostname, index] : by_hostname_)
    for (auto* paths : {&index.own, &index.narrower})
      std::ranges::sort(paths->by_start);
}

bool overlap_index::any_of(std::size_t position,
                           const std::function<bool(std::size_t)>& is_enough) const {
  const auto& asking = entries_[position];
  const std::function<bool(std::size_t)> checked = [&](std::size_t other) {
    return overlap(*asking.paths, *entries_[other].paths) && is_enough(other);
  };
  bool is_done = false;
  const auto search = [&](const path_index& index) {
    for (const auto& test : *asking.paths)
      is_done = is_done || index.any_of(test, checked);
  };
  const auto& same = by_hostname_.at(asking.hostname);
  search(same.own);
  search(same.narrower);
  for_each_wider(by_hostname_, asking.hostname, [&](const host_index& wide) { search(wide.own); });
  return is_done;
}

void overlap_index::path_index::add(const plain_test& test, std::size_t position) {
  by_start.emplace_back(start_of(test), position);
  if (test.type != match_type::exact)
    lengths.insert(start_of(test).size());
}

bool overlap_index::path_index::any_of(const plain_test& test,
                                       const std::function<bool(std::size_t)>& is_enough) const {
  const auto any_from = [&](std::string_view text, bool may_be_longer) {
    for (auto each = std::ranges::lower_bound(by_start, std::pair{text, std::size_t{0}});
         each != by_start.end()
         && (may_be_longer ? each->first.starts_with(text) : each->first == text);
         ++each)
      if (is_enough(each->second))
        return true;
    return false;
  };
  const auto start = start_of(test);
  return any_from(start, test.type != match_type::exact)
         || std::any_of(
             lengths.begin(), lengths.lower_bound(start.size()),
             [&](std::size_t length) { return any_from(start.substr(0, length), false); });
}

} // namespace troupe::rules
