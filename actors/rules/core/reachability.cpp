#include "actors/rules/core/reachability.hpp"

#include "actors/rules/core/condition_language.hpp"

#include <algorithm>
#include <functional>

namespace troupe::rules {
namespace {

template <class Predicate>
bool leads_by(const oci::configuration& config, const oci::listener& listener,
              const std::string& set_name, Predicate counts) {
  return listener.default_backend_set == set_name
         || std::ranges::any_of(rules_in(config, listener.routing_policy), [&](const auto& rule) {
              return rule.backend_set == set_name && counts(rule);
            });
}

} // namespace

const rule_list& rules_in(const oci::configuration& config, const std::string& policy_name) {
  return find_or_empty(config.policies, policy_name).rules;
}

bool leads_to(const oci::configuration& config, const oci::listener& listener,
              const std::string& set_name) {
  return leads_by(config, listener, set_name, [](const auto&) { return true; });
}

bool is_reached(const oci::configuration& config, const std::string& set_name) {
  return std::ranges::any_of(
      config.listeners, [&](const auto& each) { return leads_to(config, each.second, set_name); });
}

bool gets_requests(const oci::configuration& config, const std::string& set_name) {
  return std::ranges::any_of(config.listeners, [&](const auto& each) {
    return leads_by(config, each.second, set_name, std::not_fn(is_probe));
  });
}

const std::set<oci::backend>& backends_in(const oci::configuration& config,
                                          const std::string& set_name) {
  return find_or_empty(config.backend_sets, set_name).backends;
}

bool has_endpoint(const std::set<oci::backend>& backends, const oci::backend& endpoint) {
  const auto found = backends.lower_bound({endpoint.address, endpoint.port, 0});
  return found != backends.end() && found->address == endpoint.address
         && found->port == endpoint.port && !found->drain && !found->offline;
}

} // namespace troupe::rules
