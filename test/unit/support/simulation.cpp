#include "test/unit/support/simulation.hpp"

#include "actors/rules/condition_language.hpp"

#include <stdexcept>

namespace troupe::testing {
namespace {

using verb = oci::write::verb;

constexpr std::size_t most_writes = 200;

void demand(bool holds, const std::string& otherwise) {
  if (!holds)
    throw std::runtime_error{otherwise};
}

struct writer {
  oci::configuration& config;
  verb action;

  void operator()(const oci::backend_set& part) const { change(config.backend_sets, part); }
  void operator()(const oci::routing_policy& part) const { change(config.policies, part); }
  void operator()(const oci::listener& part) const { change(config.listeners, part); }
  void operator()(const oci::bandwidth& part) const { config.shape = part; }
  void operator()(const oci::security_groups& part) const { config.groups = part; }
  void operator()(const oci::whole_load_balancer& /*part*/) const {
    demand(false, "the load balancer was deleted");
  }

  template <class Child>
  void change(oci::by_name<Child>& children, const Child& child) const {
    demand(child.name.starts_with("troupe_"), child.name + " is not ours");
    demand(children.contains(child.name) != (action == verb::create),
           "wrong verb for " + child.name);
    if (action == verb::remove)
      children.erase(child.name);
    else
      children[child.name] = child;
  }
};

void check_policy(const oci::routing_policy& policy, const oci::configuration& config,
                  const oci::limits& limits) {
  demand(!policy.rules.empty(), policy.name + " has no rules");
  std::set<std::string> names;
  std::size_t tests = 0;
  for (const auto& rule : policy.rules) {
    demand(config.backend_sets.contains(rule.backend_set), rule.backend_set + " is missing");
    demand(names.insert(rule.name).second, "two rules are named " + rule.name);
    tests += rules::count_tests(rule.condition);
  }
  demand(tests <= limits.conditions_per_policy, policy.name + " has too many conditions");
}

void check(const oci::configuration& config, const oci::limits& limits) {
  demand(config.listeners.size() <= limits.listeners, "too many listeners");
  demand(config.backend_sets.size() <= limits.backend_sets, "too many backend sets");
  std::size_t backends = 0;
  for (const auto& [name, set] : config.backend_sets)
    backends += set.backends.size();
  demand(backends <= limits.backends, "too many backends");

  std::set<int> ports;
  for (const auto& [name, door] : config.listeners) {
    demand(ports.insert(door.port).second, "two listeners share the port of " + name);
    demand(config.backend_sets.contains(door.default_backend_set), name + " lacks its set");
    demand(door.routing_policy.empty() || config.policies.contains(door.routing_policy),
           name + " lacks its policy");
  }
  for (const auto& [name, policy] : config.policies)
    check_policy(policy, config, limits);
}

} // namespace

rules::placement simulation::placed() const {
  return rules::place(gateways, rules::survey(observed, ours), ours.naming, limits);
}

oci::configuration simulation::wanted() const {
  auto config = rules::compile(placed(), ours.naming);
  rules::fill_backend_sets(config, ready, observed, rules::survey(observed, ours), limits);
  rules::choose_settings(config, gateways, observed);
  return config;
}

std::optional<rules::planned_write> simulation::step(bool endpoints_first) {
  const auto goal = wanted();
  const rules::comparison state{goal, observed, ours, limits};
  const auto endpoints = rules::endpoint_writes(state, restraints);
  auto next = rules::next_structural_write(state, restraints);
  if (!endpoints.empty() && (endpoints_first || !next))
    next = rules::planned_write{endpoints.front()};
  if (next) {
    std::visit(writer{observed, next->change.action}, next->change.part);
    check(observed, limits);
  }
  return next;
}

std::vector<std::string> simulation::settle() {
  std::vector<std::string> writes;
  while (const auto next = step()) {
    writes.push_back(to_string(next->change));
    demand(writes.size() < most_writes, "the writes never end: " + writes.back());
  }
  return writes;
}

std::set<std::string> simulation::differences() const {
  return rules::differing_targets({wanted(), observed, ours, limits});
}

} // namespace troupe::testing
