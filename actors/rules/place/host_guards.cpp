#include "actors/rules/place/host_guards.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/patterns.hpp"
#include "messages/base/collections.hpp"

namespace troupe::rules {

std::vector<host_guard> host_guards(const std::set<std::string>& hostnames, int port,
                                    bool has_proxy) {
  std::vector<host_guard> guards;
  if (has_proxy && std::ranges::any_of(hostnames, is_wildcard))
    for (int index = 0; auto& condition : unusual_port_conditions(port))
      guards.push_back({"unusual_port_" + std::to_string(index++), std::move(condition)});
  for (int index = 0; const auto& hostname : hostnames)
    guards.push_back({"final_dot_" + std::to_string(index++), final_dot_condition(hostname, port)});
  return guards;
}

oci::policy_size size_of(const std::vector<host_guard>& guards) {
  return sum_of(guards, [](const host_guard& each) { return size_as_rule(each.condition); });
}

std::set<std::string> hostnames_to_guard(const route_table& table, int port, oci::policy_size used,
                                         const oci::limits& limits) {
  std::vector<plain_test> open_paths;
  for (const auto& entry : table)
    if (entry.hostname.empty() && entry.backends() != nullptr)
      append(open_paths, path_tests(entry.match));
  std::set<std::string> hostnames;
  for (const auto& entry : table) {
    if (entry.hostname.empty() || hostnames.contains(entry.hostname)
        || !overlap(path_tests(entry.match), open_paths))
      continue;
    used += size_as_rule(final_dot_condition(entry.hostname, port));
    if (!used.fits(limits))
      break;
    hostnames.insert(entry.hostname);
  }
  return hostnames;
}

} // namespace troupe::rules
