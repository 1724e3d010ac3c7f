#pragma once

#include "adapters/haproxy/entry_records.hpp"

namespace troupe::haproxy {

/// Entries of one hostname that no entry of an overlapping hostname interrupts.
struct entry_run {
  /// A request meets the runs of its port in this order.
  std::size_t number = 0;
  entry_list entries;
};

struct hostname_runs {
  std::vector<entry_run> own;
  /// Those of the port's other hostnames that cover this one.
  std::vector<hostname_runs*> wider;
  /// The number of the last run of any hostname that this one covers.
  std::size_t last_under = 0;

  /// Whether a request meets one of its own runs before any of a wider hostname.
  bool comes_first() const;
};

/// By the hostname in lower case. `stored` has an item for each of the port's entries.
std::map<std::string, hostname_runs> runs_of(const proxy_port& port, const entry_list& stored);

/// The wildcards that cover the hostname, and the empty one that covers all. It may be among them.
std::vector<std::string> covering_hostnames(const std::string& hostname);

} // namespace troupe::haproxy
