#pragma once

#include "actors/rules/core/patterns.hpp"

#include <functional>
#include <map>
#include <set>

namespace troupe::rules {

/// Finds which of a table's entries have a host and a path in common with one of them, without
/// trying each.
class overlap_index {
public:
  /// What these point to must outlive the index.
  struct entry {
    std::string_view hostname;
    const std::vector<plain_test>* paths = nullptr;
    /// If not, it can be asked about, but is never found.
    bool is_listed = true;
  };

  explicit overlap_index(std::vector<entry> entries);

  /// Calls `is_enough` with the positions of the listed entries that overlap the one at `position`,
  /// until it returns true; and returns whether it did. They come in no order, and some twice.
  bool any_of(std::size_t position, const std::function<bool(std::size_t)>& is_enough) const;

private:
  /// Entries by the text with which their paths must start.
  struct path_index {
    std::vector<std::pair<std::string_view, std::size_t>> by_start;
    /// Those of the starts that a longer path can meet.
    std::set<std::size_t> lengths;

    void add(const plain_test& test, std::size_t position);
    bool any_of(const plain_test& test, const std::function<bool(std::size_t)>& is_enough) const;
  };

  struct host_index {
    path_index own;
    path_index narrower;
  };

  std::vector<entry> entries_;
  std::map<std::string_view, host_index> by_hostname_;
};

} // namespace troupe::rules
