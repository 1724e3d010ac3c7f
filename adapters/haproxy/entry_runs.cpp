#include "adapters/haproxy/entry_runs.hpp"

#include "messages/base/http_text.hpp"

namespace troupe::haproxy {
namespace {

void link_to_wider(std::map<std::string, hostname_runs>& all) {
  std::map<std::string, hostname_runs*> wide;
  for (auto& [hostname, runs] : all)
    if (hostname.empty() || hostname.starts_with('*'))
      wide[hostname] = &runs;
  if (wide.empty())
    return;
  for (auto& [hostname, runs] : all)
    for (const auto& each : covering_hostnames(hostname))
      if (auto* const found = find_or(wide, each, nullptr); found != nullptr && found != &runs)
        runs.wider.push_back(found);
}

bool is_interrupted(const hostname_runs& runs) {
  const auto last = runs.own.back().number;
  return runs.last_under > last || std::ranges::any_of(runs.wider, [&](const auto* each) {
           return !each->own.empty() && each->own.back().number > last;
         });
}

} // namespace

bool hostname_runs::comes_first() const {
  return std::ranges::all_of(
      wider, [this](const auto* each) { return each->own.front().number > own.front().number; });
}

std::map<std::string, hostname_runs> runs_of(const proxy_port& port, const entry_list& stored) {
  std::map<std::string, hostname_runs> all;
  const auto owners = map_to_vector(
      port.entries, [&](const proxy_entry& entry) { return &all[to_lower(entry.hostname)]; });
  link_to_wider(all);
  for (std::size_t at = 0; at < owners.size(); ++at) {
    auto& runs = *owners[at];
    if (runs.own.empty() || is_interrupted(runs)) {
      runs.own.push_back({.number = at});
      for (auto* const each : runs.wider)
        each->last_under = at;
    }
    runs.own.back().entries.push_back(stored[at]);
  }
  return all;
}

std::vector<std::string> covering_hostnames(const std::string& hostname) {
  std::vector<std::string> all{""};
  for (auto dot = hostname.find('.'); dot != std::string::npos; dot = hostname.find('.', dot + 1))
    all.push_back("*" + hostname.substr(dot));
  return all;
}

} // namespace troupe::haproxy
