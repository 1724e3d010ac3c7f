#pragma once

#include "messages/route/match.hpp"

#include <map>

namespace troupe::haproxy {

/// A map file that gives, in one look-up, the first entry whose path matches. HAProxy finds the
/// longest key that starts `<scope>:<path>?`, where a scope is the number of some set of hosts.
class path_index {
public:
  /// If not, `add` enters the match for every path.
  static bool can_decide(match_type type);

  /// Entries must come in the order of their numbers.
  void add(int scope, const route_match& match, int entry);

  std::string to_map_file() const;

private:
  std::map<std::string, int> entries_;
};

} // namespace troupe::haproxy
