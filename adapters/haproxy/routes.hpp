#pragma once

// A plan's tables, as data for the router.
//
// The records form a tree. The index gives a port's record for each of its marks. That leads to the
// entries of each hostname, as host_records.hpp says, and an entry names its rule. So an edit adds
// a few records, and then takes effect at one stroke, when the index points to the port's new one.

#include "adapters/haproxy/host_records.hpp"
#include "messages/ports/proxy_engine.hpp"

#include <unordered_map>

namespace troupe::haproxy {

/// What is stored for one load balancer. An entry whose rule has kept its address is only compared,
/// and not stored again.
class table_records {
public:
  void follow(const std::string& load_balancer_id, shared<proxy_table> table, route_data& data);

  const shared<proxy_table>& table() const { return table_; }

  /// Adds the marks that `index` does not have yet.
  void add_marks(string_map& index, string_map& shortcuts) const;

private:
  struct stored_port {
    host_records hosts;
    std::string id;
    /// The shortcuts' keys for each of its marks.
    std::map<std::string, string_map> marks;
    lease_list leases;
  };

  /// Each hostname of a route has the same entries.
  using entries_by_rule = std::unordered_multimap<const proxy_rule*, stored_entry>;

  const stored_entry& keep(const proxy_entry& entry, entries_by_rule& earlier,
                           entry_writer& writer);

  shared<proxy_table> table_;
  entries_by_rule entries_;
  std::map<int, stored_port> ports_;
};

/// Keeps a `route_data` equal to the latest plan's tables.
class route_store {
public:
  route_changes follow(const proxy_plan& plan);

  const route_data& data() const { return data_; }

private:
  void hold_index();

  /// First, so that it outlives the leases.
  route_data data_;
  std::map<std::string, table_records> tables_;
  lease_list index_;
};

} // namespace troupe::haproxy
