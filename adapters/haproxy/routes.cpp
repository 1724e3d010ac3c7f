#include "adapters/haproxy/routes.hpp"

#include "adapters/haproxy/passed_ports.hpp"
#include "adapters/haproxy/policy_records.hpp"
#include "adapters/haproxy/request_log.hpp"
#include "adapters/haproxy/sources.hpp"
#include "messages/base/http_text.hpp"

namespace troupe::haproxy {
namespace {

std::string_view name_of(proxy_listener::mode takes) {
  constexpr std::array names{"http", "tcp", "passthrough", "terminate"};
  return names.at(static_cast<std::size_t>(takes));
}

/// They are a record of their own, since few requests need them.
lua_table listeners_of(const proxy_port& port, entry_writer& writer, lease_list& owner) {
  static const proxy_rule closed;
  lua_table by_hostname;
  for (const auto& [hostname, listener] : port.listeners) {
    lua_table rules;
    for (const auto& entry : listener.streams)
      rules.add_keyed(to_lower(entry.hostname),
                      writer.store(entry.rule ? *entry.rule : closed, owner));
    by_hostname.add_keyed(to_lower(hostname),
                          lua_table{}
                              .add_text("mode", name_of(listener.takes))
                              .add("rules", rules.str())
                              .add("policies", writer.store(listener.policies, owner))
                              .str());
  }
  return lua_table{}.add("by_hostname", by_hostname.str());
}

std::string policies_of(const proxy_port& port, entry_writer& writer, lease_list& owner) {
  lua_table by_hostname;
  for (const auto& [hostname, policies] : port.policies)
    by_hostname.add_keyed(to_lower(hostname),
                          policies.empty() ? "{}" : writer.store(policies, owner));
  return port.policies.empty() ? "" : by_hostname.str();
}

std::string identity_headers_of(const proxy_table& table) {
  lua_table by_service;
  for (const auto& [target, names] : table.identity_headers)
    by_service.add_keyed(to_log_field(target), header_set_of(names));
  return by_service.str();
}

std::string ranges_of(const std::set<std::string>& sources) {
  return lua_list(blocks_of(sources), [](const source_block& block) {
    return lua_table{}.add_number("first", block.first).add_number("last", block.last).str();
  });
}

/// All but its hosts.
lua_table port_record_of(const proxy_table& table, int number, entry_writer& writer,
                         route_data& data, lease_list& owner) {
  const auto& port = table.ports.at(number);
  return lua_table{}
      .add_number("number", number)
      .add_text("scheme", port.is_secure ? "https" : "http")
      .add_flag("heeds_final_dot", port.heeds_final_dot)
      .add_flag("guards_client_cert", guards_client_cert(table))
      .add("sources", ranges_of(table.sources))
      .add("listeners",
           store_record(data.records, listeners_of(port, writer, owner)).kept_by(owner))
      .add("policies", policies_of(port, writer, owner))
      .add("identity_headers", identity_headers_of(table));
}

} // namespace

void table_records::follow(const std::string& load_balancer_id, shared<proxy_table> table,
                           route_data& data) {
  // The earlier entries point into the earlier table, and last until nothing points to them.
  const auto before = std::exchange(table_, std::move(table));
  auto earlier = std::exchange(entries_, entries_by_rule(entries_.size()));
  entry_writer writer{data};
  std::erase_if(ports_, [this](const auto& each) { return !table_->ports.contains(each.first); });
  for (const auto& [number, port] : table_->ports) {
    auto& stored = ports_[number];
    if (before && before->identity_headers != table_->identity_headers)
      stored.hosts.doubt_shortcuts();
    const port_shortcuts shortcuts{load_balancer_id, *table_, number};
    const auto entries = map_to_vector(
        port.entries, [&](const proxy_entry& entry) { return &keep(entry, earlier, writer); });
    lease_list leases;
    auto record = port_record_of(*table_, number, writer, data, leases);
    record.add("hosts", stored.hosts.follow(port, entries, shortcuts, data));
    stored.id = unquoted(store_record(data.records, record).kept_by(leases));
    shortcuts.hold_sources(data, leases);
    stored.leases = std::move(leases);
    stored.marks.clear();
    for (const auto& mark : port.marks)
      if (is_made_of(mark, ""))
        stored.marks[mark] = shortcuts.keys_for_mark(mark);
  }
}

const stored_entry& table_records::keep(const proxy_entry& entry, entries_by_rule& earlier,
                                        entry_writer& writer) {
  const auto find_in = [&](entries_by_rule& entries) {
    const auto [first, last] = entries.equal_range(entry.rule.get());
    const auto found = std::find_if(
        first, last, [&](const auto& each) { return have_same_record(entry, *each.second.entry); });
    return found == last ? entries.end() : found;
  };
  if (const auto found = find_in(entries_); found != entries_.end())
    return found->second;
  const auto found = find_in(earlier);
  if (found == earlier.end())
    return entries_.emplace(entry.rule.get(), writer.store(entry))->second;
  found->second.entry = &entry;
  return entries_.insert(earlier.extract(found))->second;
}

void table_records::add_marks(string_map& index, string_map& shortcuts) const {
  for (const auto& port : ports_ | std::views::values)
    for (const auto& [mark, keys] : port.marks)
      if (index.emplace(mark, port.id).second)
        shortcuts.insert(keys.begin(), keys.end());
}

route_changes route_store::follow(const proxy_plan& plan) {
  bool has_changed = index_.empty();
  for (const auto& [id, table] : plan.tables) {
    if (auto& stored = tables_[id]; stored.table() != table) {
      stored.follow(id, table, data_);
      has_changed = true;
    }
  }
  const auto gone =
      std::erase_if(tables_, [&](const auto& each) { return !plan.tables.contains(each.first); });
  if (has_changed || gone > 0)
    hold_index();
  route_changes changes{data_.index.take_changed(), data_.records.take_changed(),
                        data_.shortcuts.take_changed(), data_.shortcut_prefixes.take_changed(),
                        data_.upstreams.take_changed()};
  changes.upstreams.merge(data_.pinned.take_changed());
  changes.upstreams.merge(data_.plain_authorisers.take_changed());
  return changes;
}

void route_store::hold_index() {
  string_map index;
  string_map shortcuts;
  std::set<std::string> all_sources;
  for (const auto& stored : tables_ | std::views::values) {
    stored.add_marks(index, shortcuts);
    all_sources.insert(stored.table()->sources.begin(), stored.table()->sources.end());
  }
  lease_list leases;
  const auto everyone = lua_table{}.add("sources", ranges_of(all_sources));
  index.emplace("everyone", unquoted(store_record(data_.records, everyone).kept_by(leases)));
  for (const auto& [key, value] : index)
    leases.push_back(data_.index.hold(key, value));
  for (const auto& [key, value] : shortcuts)
    leases.push_back(data_.shortcuts.hold(key, value));
  index_ = std::move(leases);
}

} // namespace troupe::haproxy
