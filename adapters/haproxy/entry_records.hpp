#pragma once

// An entry, as the record that the router tests.

#include "adapters/haproxy/records.hpp"
#include "adapters/haproxy/route_data.hpp"
#include "messages/boards/proxy_table.hpp"

namespace troupe::haproxy {

/// What has been stored for all the entries that differ only in their hostnames.
struct stored_entry {
  /// One of them, in the latest table that has any.
  const proxy_entry* entry = nullptr;
  /// These two are Lua strings.
  std::string id;
  std::string rule_id;
  /// The id of its first backend's upstream, if it has one.
  std::string upstream_id;
  /// On its records and its upstreams.
  lease_list leases;
};

using entry_list = std::vector<const stored_entry*>;

/// Stores the entries of one table, and once each the rules, policies and automata that they share.
/// Each function adds what it has stored to its `owner`, and returns Lua's text.
class entry_writer {
public:
  explicit entry_writer(route_data& data) : data_(data) {}

  stored_entry store(const proxy_entry& entry);
  /// Returns nothing if there are none.
  std::string store(const policy_list& policies, lease_list& owner);
  std::string store(const proxy_rule& rule, lease_list& owner);

private:
  std::string match_of(const route_match& match, const proxy_entry& entry, lease_list& owner);
  lua_table test_of(match_type type, const std::string& text, const proxy_entry& entry,
                    lease_list& owner);
  std::string store_once(const auto& source, lease_list& owner);
  void hold_upstreams(const proxy_rule& rule, lease_list& owner);
  void hold_upstreams(const policy_report& policy, lease_list& owner);

  route_data& data_;
  /// By the address of the rule, policy or automaton.
  std::map<const void*, stored_record> stored_;
};

/// Whether one `stored_entry` serves both. They have the same rule.
bool have_same_record(const proxy_entry& one, const proxy_entry& other);

/// What every path that the entry matches starts with.
std::string path_start_of(const proxy_entry& entry);

} // namespace troupe::haproxy
