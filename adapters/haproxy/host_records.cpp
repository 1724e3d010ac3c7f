#include "adapters/haproxy/host_records.hpp"

#include <bit>

namespace troupe::haproxy {
namespace {

constexpr std::size_t hostnames_per_bucket = 32;
constexpr std::size_t longest_whole_run = 128;

/// As in lua/matching.lua.
std::uint32_t hash_of(std::string_view hostname) {
  constexpr std::size_t hashed_bytes = 64;
  std::uint32_t hash = 0;
  for (const char c : hostname.substr(0, hashed_bytes))
    hash = (hash * 31) + static_cast<unsigned char>(c);
  return hash;
}

/// A group ends at an entry whose id says so, one in 128, so that a new entry changes no other
/// group.
std::vector<entry_list> groups_in(const entry_list& run) {
  std::vector<entry_list> groups(1);
  for (const auto* each : run) {
    groups.back().push_back(each);
    if (each != run.back() && (each->id.starts_with("\"00") || each->id.starts_with("\"01")))
      groups.emplace_back();
  }
  return groups;
}

lua_table group_record_of(const entry_list& group) {
  std::vector<std::string> ids;
  std::map<std::string, std::vector<std::size_t>> positions_by_start;
  std::vector<std::size_t> protected_positions;
  std::vector<std::size_t> folded_positions;
  for (const auto* each : group) {
    ids.push_back(each->id);
    positions_by_start[path_start_of(*each->entry)].push_back(ids.size());
    if (each->entry->protected_match)
      protected_positions.push_back(ids.size());
    if (each->entry->folded_match)
      folded_positions.push_back(ids.size());
  }
  lua_table starts;
  std::set<std::size_t, std::greater<>> lengths;
  for (const auto& [start, positions] : positions_by_start) {
    starts.add_keyed(start, lua_list(positions));
    lengths.insert(start.size());
  }
  return lua_table{}
      .add("entries", lua_list(ids))
      .add("starts", starts.str())
      .add("lengths", lua_list(lengths))
      .add("protected", lua_list(protected_positions))
      .add("folded", lua_list(folded_positions));
}

/// Its own runs and those of the hostnames that cover it, as a request meets them.
std::string run_list_of(const hostname_runs& runs, const std::vector<const std::string*>& ids) {
  auto numbers = map_to_vector(runs.own, &entry_run::number);
  for (const auto* wider : runs.wider)
    append(numbers, map_to_vector(wider->own, &entry_run::number));
  std::ranges::sort(numbers);
  return lua_list(numbers, [&](std::size_t number) { return std::string_view{*ids[number]}; });
}

} // namespace

std::string host_records::follow(const proxy_port& port, const entry_list& stored,
                                 const port_shortcuts& shortcuts, route_data& data) {
  const auto all = runs_of(port, stored);
  // Both maps are sorted, so one pass pairs their hostnames.
  auto next = hosts_.begin();
  for (const auto& [hostname, runs] : all) {
    while (next != hosts_.end() && next->first < hostname)
      next = hosts_.erase(next);
    next = hosts_.try_emplace(next, hostname);
    auto& host = (next++)->second;
    if (!std::ranges::equal(host.runs, runs.own, {}, {}, &entry_run::entries))
      store_runs(host, runs, data);
    const bool has_shortcuts = runs.comes_first() && shortcuts.may_serve(hostname);
    if (std::exchange(host.has_shortcuts, has_shortcuts) != has_shortcuts)
      host.shortcuts =
          shortcuts.hold_host(hostname, has_shortcuts ? host.runs.front() : entry_list{}, data);
  }
  hosts_.erase(next, hosts_.end());
  return store_buckets(all, data);
}

void host_records::doubt_shortcuts() {
  for (auto& host : hosts_ | std::views::values)
    host.has_shortcuts.reset();
}

void host_records::store_runs(stored_host& host, const hostname_runs& runs, route_data& data) {
  auto earlier = std::exchange(host.groups, {});
  const auto store_group = [&](const entry_list& group) {
    host.groups.insert(earlier.extract(group));
    auto& stored = host.groups[group];
    if (stored.id.empty())
      stored = store_record(data.records, group_record_of(group));
    return stored.id;
  };
  host.runs = map_to_vector(runs.own, &entry_run::entries);
  host.run_records = map_to_vector(host.runs, [&](const entry_list& run) {
    return store_record(data.records,
                        run.size() <= longest_whole_run
                            ? group_record_of(run)
                            : lua_table{}.add("groups", lua_list(groups_in(run), store_group)));
  });
  host.has_shortcuts.reset();
}

std::string host_records::store_buckets(const std::map<std::string, hostname_runs>& all,
                                        route_data& data) {
  std::vector<const std::string*> ids_by_number;
  for (auto host = hosts_.begin(); const auto& runs : all | std::views::values) {
    ids_by_number.resize(std::max(ids_by_number.size(), runs.own.back().number + 1));
    for (std::size_t at = 0; at < runs.own.size(); ++at)
      ids_by_number[runs.own[at].number] = &host->second.run_records[at].id;
    ++host;
  }
  std::vector<lua_table> buckets(std::bit_ceil((all.size() / hostnames_per_bucket) + 1));
  for (const auto& [hostname, runs] : all)
    buckets[hash_of(hostname) % buckets.size()].add_keyed(hostname,
                                                          run_list_of(runs, ids_by_number));
  lease_list leases;
  auto ids = lua_list(buckets, [&](const lua_table& bucket) -> std::string {
    return store_record(data.records, lua_table{}.add("runs", bucket.str())).kept_by(leases);
  });
  buckets_ = std::move(leases);
  return ids;
}

} // namespace troupe::haproxy
