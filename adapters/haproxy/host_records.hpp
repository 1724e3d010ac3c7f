#pragma once

// One port's entries, as the records by which lua/matching.lua finds the one for a request.
//
// The port's record lists buckets of hostnames. A bucket lists the runs for each hostname, and a
// run lists its entries by the start of their paths. A long run lists groups that do so instead.
// Each of these records is small, so an edit replaces few bytes and the router decodes few.

#include "adapters/haproxy/entry_runs.hpp"
#include "adapters/haproxy/shortcuts.hpp"

namespace troupe::haproxy {

/// Keeps what it has stored for each hostname, and stores again only those that have changed.
class host_records {
public:
  /// Returns the list of the buckets in Lua. `stored` has an item for each of the port's entries.
  std::string follow(const proxy_port& port, const entry_list& stored,
                     const port_shortcuts& shortcuts, route_data& data);

  /// For when something other than their entries bears on the shortcuts.
  void doubt_shortcuts();

private:
  struct stored_host {
    std::vector<entry_list> runs;
    std::vector<stored_record> run_records;
    std::map<entry_list, stored_record> groups;
    /// Whether its first run was given shortcuts. It is unset if they are in doubt.
    std::optional<bool> has_shortcuts;
    lease_list shortcuts;
  };

  static void store_runs(stored_host& host, const hostname_runs& runs, route_data& data);
  std::string store_buckets(const std::map<std::string, hostname_runs>& all, route_data& data);

  std::map<std::string, stored_host> hosts_;
  lease_list buckets_;
};

} // namespace troupe::haproxy
