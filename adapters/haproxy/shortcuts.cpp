#include "adapters/haproxy/shortcuts.hpp"

#include "adapters/haproxy/entry_runs.hpp"
#include "adapters/haproxy/expressible.hpp"
#include "adapters/haproxy/passed_ports.hpp"
#include "adapters/haproxy/request_log.hpp"
#include "adapters/haproxy/rule_records.hpp"
#include "adapters/haproxy/sources.hpp"
#include "messages/base/http_text.hpp"

namespace troupe::haproxy {
namespace {

constexpr std::size_t longest_hostname = 253;
/// Both processes hold each key and its value twice, so the long ones are left to the router.
constexpr std::size_t longest_path_key = 256;
constexpr std::size_t longest_value = 512;

bool is_wildcard(std::string_view hostname) {
  return hostname.starts_with("*.");
}

/// The frontend sets the Host, and removes Troupe's own headers, only after the router.
bool only_changes_headers(const filter_list& filters) {
  const auto [removed, set, added] = header_changes_in(filters, header_edit::side::request);
  const auto is_special = [](const auto& header) {
    const auto name = to_lower(header.first);
    return name == "host" || name.starts_with("x-troupe-");
  };
  return std::ranges::none_of(set, is_special) && std::ranges::none_of(added, is_special)
         && std::ranges::all_of(filters, [](const route_filter& each) {
              return std::holds_alternative<header_modifier>(each);
            });
}

/// It names every member, so that a new one does not compile until it has been considered.
bool is_plain(const proxy_rule& rule) {
  const auto& [filters, backends, timeout_ms, has_deadline, further_matches, why_oci_only,
               named_services, automata, retry, session, mirrors] = rule;
  return backends.size() == 1 && backends.front().destination && timeout_ms == 0 && !retry
         && !session && mirrors.empty() && only_changes_headers(filters)
         && only_changes_headers(backends.front().filters) && haproxy::can_express(rule);
}

/// So does this.
bool is_plain(const proxy_entry& entry) {
  const auto& [hostname, match, rule, protected_match, could_bypass, origin, route_uid,
               listener_hostname, policies, folded_match, could_bypass_by_host] = entry;
  const auto& [path, path_type, headers, query, method] = match;
  return headers.empty() && query.empty() && method.empty() && policies.empty() && !could_bypass
         && !could_bypass_by_host && rule && is_plain(*rule);
}

/// The lookup is for a request's path with `/?` added, and a path has no `?` of its own.
struct path_key {
  /// If the entry matches a request, that lookup starts with this.
  std::string text;
  /// The reverse holds too, as far as the path decides.
  bool is_sufficient = false;
};

path_key path_key_of(const proxy_entry& entry) {
  const auto start = path_start_of(entry);
  const auto is_usable = [](char c) { return c > ' ' && c <= '~' && c != '?'; };
  const auto usable = std::min<std::size_t>(
      std::ranges::find_if_not(start, is_usable) - start.begin(), longest_path_key);
  const auto type = entry.match.path_type;
  if (usable < start.size() || (type != match_type::exact && type != match_type::prefix))
    return {start.substr(0, usable)};
  return {start + (type == match_type::exact ? "/?" : "/"), true};
}

/// Of the keys that a lookup starts with it finds the longest, so that one must answer for them
/// all. This gives each key the first position among its own and those of the keys it starts with.
std::map<std::string_view, std::size_t> first_entry_by_key(const std::vector<path_key>& keys) {
  std::map<std::string_view, std::size_t> firsts;
  for (std::size_t at = 0; at < keys.size(); ++at)
    firsts.emplace(keys[at].text, at);
  std::vector<std::string_view> shorter;
  for (auto& [key, first] : firsts) {
    while (!shorter.empty() && !key.starts_with(shorter.back()))
      shorter.pop_back();
    if (!shorter.empty())
      first = std::min(first, firsts.at(shorter.back()));
    shorter.push_back(key);
  }
  return firsts;
}

/// Hex digits with which exactly the addresses in the block start.
std::vector<std::string> address_starts_of(const source_block& block) {
  std::size_t digits = 8;
  std::uint64_t step = 1;
  for (; digits > 1 && step * 16 - 1 <= block.last - block.first; step *= 16)
    --digits;
  std::vector<std::string> starts;
  for (std::uint64_t address = block.first; address <= block.last; address += step)
    starts.push_back(fmt::format("{:08X}", address).substr(0, digits));
  return starts;
}

} // namespace

port_shortcuts::port_shortcuts(const std::string& load_balancer_id, const proxy_table& table,
                               int number)
    : table_(table),
      port_(table.ports.at(number)),
      id_(id_of(fmt::format("port {} of {}", number, load_balancer_id))),
      has_wildcards_(std::ranges::any_of(port_.entries, is_wildcard, &proxy_entry::hostname)) {
  for (const auto& [hostname, policies] : port_.policies) {
    if (policies.empty())
      continue;
    protected_.insert(to_lower(hostname));
    for (auto& each : covering_hostnames(to_lower(hostname)))
      covering_protected_.insert(std::move(each));
  }
}

string_map port_shortcuts::keys_for_mark(const std::string& mark) const {
  if (guards_client_cert(table_))
    return {};
  return {{mark + "/", id_}, {mark + "/" + to_hex(port_.is_secure ? "https" : "http") + ".", id_}};
}

void port_shortcuts::hold_sources(route_data& data, lease_list& owner) const {
  for (const auto& block : blocks_of(table_.sources))
    for (const auto& start : address_starts_of(block))
      owner.push_back(data.shortcut_prefixes.hold(id_ + "/" + start, id_));
}

// The lookup for a wildcard takes off only one label. So a host that finds none may yet have one.
bool port_shortcuts::may_serve(const std::string& hostname) const {
  const auto is_protected = [this](const std::string& each) { return protected_.contains(each); };
  if (hostname.ends_with('.') || (hostname.empty() && has_wildcards_))
    return false;
  return protected_.empty()
         || !(is_protected(hostname) || covering_protected_.contains(hostname)
              || std::ranges::any_of(covering_hostnames(hostname), is_protected));
}

lease_list port_shortcuts::hold_host(const std::string& hostname, const entry_list& first_run,
                                     route_data& data) const {
  if (hostname.size() > longest_hostname)
    return {};
  auto host_key = id_;
  if (!hostname.empty())
    host_key.insert(0, is_wildcard(hostname) ? to_hex(hostname.substr(2)) + "*/"
                                             : to_hex(hostname) + "/");
  const auto site = id_of(host_key);
  lease_list leases{data.shortcuts.hold(host_key, site)};

  const auto keys = map_to_vector(first_run, [](auto* each) { return path_key_of(*each->entry); });
  for (const auto& [key, first] : first_entry_by_key(keys))
    leases.push_back(data.shortcut_prefixes.hold(
        site + std::string{key},
        keys[first].is_sufficient ? value_for(*first_run[first]) : no_shortcut));
  return leases;
}

std::string port_shortcuts::value_for(const stored_entry& stored) const {
  const auto& entry = *stored.entry;
  if (!is_plain(entry))
    return no_shortcut;
  const auto& backend = entry.rule->backends.front();
  const auto& target = backend.destination.value().target;
  if (table_.identity_headers.contains(target))
    return no_shortcut;
  const bool changes_headers = !entry.rule->filters.empty() || !backend.filters.empty();
  const auto value = fmt::format("{}:{}:{}{}", stored.upstream_id, to_log_field(target),
                                 to_log_field(entry.origin),
                                 changes_headers ? ":" + unquoted(stored.rule_id) : "");
  return value.size() <= longest_value ? value : no_shortcut;
}

// The colon lets the rules tell it from `no_shortcut` with no further test.
std::string shortcut_to(const std::string& section) {
  return ":" + section;
}

} // namespace troupe::haproxy
