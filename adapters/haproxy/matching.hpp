#pragma once

// The frontend's first job: to find the entry that serves a request.
//
// HAProxy tries rules one by one, so a rule for each entry would make every request pay for all of
// them. Instead, entries that ask only for a host and a path are looked up in maps. The others are
// rules, which a request meets only if a second look-up says that one of them may come first.

#include "adapters/haproxy/conditions.hpp"
#include "adapters/haproxy/path_index.hpp"
#include "messages/boards/proxy_table.hpp"

namespace troupe::haproxy {

class matcher {
public:
  /// Returns the number of its first entry. The others follow it.
  int add_port(const proxy_port& port, const std::set<std::string>& sources);

  /// The rules leave the entry's number in `req.entry`, and the host's name in `txn.host`.
  /// They set `txn.bypasses` if a backend could take the path for that of a protected entry.
  std::string rules() const;

  /// The files that the rules use, by name.
  string_map files() const;

private:
  /// Scopes by hostname, with an empty one for the port as a whole.
  using scopes = std::map<std::string, int>;

  scopes add_scopes(const proxy_port& port, int port_scope);
  void add_entry(const proxy_entry& entry, int number, const scopes& known);
  void add_bypass_tests(const proxy_entry& entry, int port_scope);
  std::string lines_for(const std::string& action, const conditions& all);

  int last_scope_ = 0;
  int last_entry_ = 0;
  int last_link_ = 0;
  std::string listeners_;
  std::string schemes_;
  /// Each distinct list of sources has a number, and a map gives that for each port.
  std::map<std::set<std::string>, std::size_t> source_lists_;
  std::string sources_;
  std::string hosts_;
  std::string wildcards_;
  path_index plain_;
  path_index tested_;
  std::string tests_;
  /// Only a path with an odd spelling meets these, on one of those ports.
  std::string bypass_tests_;
  std::vector<int> ports_with_bypasses_;
  std::vector<int> ports_that_heed_dots_;
};

} // namespace troupe::haproxy
