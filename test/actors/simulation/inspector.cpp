#include "test/actors/simulation/inspector.hpp"

#include "actors/rules/core/tags.hpp"
#include "actors/rules/observed/oci_listeners.hpp"
#include "messages/kinds/endpoint_slice.hpp"
#include "test/actors/world/oci_checks.hpp"

#include <algorithm>

namespace troupe::test {
namespace {

void require(bool holds, const std::string& otherwise) {
  if (!holds)
    throw std::runtime_error{otherwise};
}

bool is_redirected(const oci::configuration& config, const std::string& path) {
  return std::ranges::any_of(config.rule_sets, [&](const auto& set) {
    return std::ranges::count(set.second.rules.redirects, path, &oci::redirect_rule::path) > 0;
  });
}

} // namespace

void inspector::check_invariants() {
  // The fake cloud sees to one write in flight, make before break, the limits, and needless writes.
  if (!on_.oci.violations.empty())
    throw std::runtime_error{on_.oci.violations.front()};
  check_writers();
  if (std::exchange(revision_checked_, on_.oci.revision) == on_.oci.revision)
    return;
  check_anchors();
  check_ownership();
}

void inspector::check_writers() {
  for (; calls_checked_ < on_.wire.calls.size(); ++calls_checked_) {
    const auto& sent = on_.wire.calls[calls_checked_];
    if (!sent.is_write)
      continue;
    const auto held = on_.kubernetes.find<lease>(world::lease_key);
    require(held && held->holder == sent.replica,
            sent.replica + " wrote without the lease: " + sent.what);
  }
}

void inspector::check_anchors() {
  for (const auto& anchor : scene::anchors) {
    const auto is_served_on = [&](const std::string& id) {
      return on_.oci.serving(id, 80, "/" + anchor) == on_.pods_of("anchor");
    };
    if (const auto home = anchor_homes_.find(anchor); home != anchor_homes_.end()) {
      require(is_served_on(home->second),
              "nobody touched " + anchor + ", but it is no longer served");
      continue;
    }
    for (const auto& machine : on_.oci.live())
      if (is_served_on(machine.id))
        anchor_homes_[anchor] = machine.id;
  }
}

void inspector::check_ownership() const {
  const auto foreign = scene::foreign_part();
  const auto& config = on_.oci.at(on_.adopted).config;
  require(std::ranges::count(config.listeners, *foreign.listeners.begin()) == 1
              && std::ranges::count(config.backend_sets, *foreign.backend_sets.begin()) == 1,
          "what is not ours was changed");

  std::set<std::string> owners;
  for (const auto& machine : on_.oci.live())
    if (machine.id != on_.adopted && machine.state != oci::lifecycle::failed)
      require(owners.insert(machine.tags.at(rules::owner_tag)).second,
              "a Gateway has two load balancers");
}

void inspector::check_reconciles_never_overlap() const {
  for (const auto& process : on_.replicas) {
    for (const auto& listed : process->tree().actors().all()) {
      const auto timeline = process->actor(listed.id).timeline;
      for (std::size_t index = 1; index < timeline.size(); ++index)
        require(timeline[index - 1]->end && *timeline[index - 1]->end <= timeline[index]->start,
                "two reconciles of " + listed.id + " overlap");
    }
  }
}

std::string inspector::divergence() {
  std::vector<std::string> found;
  for (const auto& subject : on_.kubernetes.all<gateway>())
    found.push_back(gateway_divergence(*subject));
  for (const auto& subject : on_.kubernetes.all<http_route>())
    found.push_back(route_divergence(*subject));
  for (const auto& machine : on_.oci.live())
    found.push_back(unused_part_on(machine));
  std::erase(found, "");
  return found.empty() ? "" : found.front();
}

std::string inspector::gateway_divergence(const gateway& subject) {
  const auto& name = subject.meta.key.name;
  if (subject.meta.deleting)
    return "Gateway " + name + " is still being deleted";
  if (const auto programmed = on_.gateway_condition(name, "Programmed");
      programmed.status != truth::yes)
    return "Gateway " + name + " is not programmed: " + programmed.message;
  const auto& listener = subject.listeners[0];
  const auto chain = on_.kubernetes.find<secret>(shop::key("tls"))->keys.value().chain;
  if (on_.oci.presenting(on_.load_balancer_of(name), listener.port, "")
      != (listener.protocol == "HTTPS" ? chain : ""))
    return "Gateway " + name + " presents the wrong certificate";
  const auto& config = on_.oci.at(on_.load_balancer_of(name)).config;
  if (!rules::rules_of(*listener_meeting(config, listener.port, ""), config).raises_header_limit)
    return "Gateway " + name + " takes no long header lines";
  const auto accepted =
      std::ranges::count_if(on_.kubernetes.all<http_route>(), [&](const auto& route) {
        return route->parents[0].key.name == name
               && on_.route_condition(route->meta.key.name, "Accepted").status == truth::yes;
      });
  const bool agrees = subject.status.addresses == on_.oci.at(on_.load_balancer_of(name)).addresses
                      && subject.status.listeners.at(0).attached_routes == accepted;
  return agrees ? "" : "Gateway " + name + " has the wrong address or count of routes";
}

bool inspector::are_all_alive(std::set<std::string> pods) const {
  for (const auto& each : on_.kubernetes.all<endpoint_slice>())
    for (const auto& endpoint : each->endpoints)
      pods.erase(endpoint.address);
  return pods.empty();
}

std::string inspector::route_divergence(const http_route& subject) {
  const auto& name = subject.meta.key.name;
  const auto id = on_.load_balancer_of(subject.parents[0].key.name);
  if (id.empty())
    return subject.status.empty() ? "" : name + " has a status from a Gateway that is gone";

  const auto& rule = subject.rules[0];
  std::set<std::string> pods;
  for (const auto& ref : rule.backends)
    pods.merge(on_.pods_of(ref.target.key.name));
  const bool redirects = find_filter<request_redirect>(rule.filters) != nullptr;
  std::string reason = "Programmed";
  if (on_.route_condition(name, "Accepted").reason == "LimitExceeded") {
    if (on_.oci.at(id).config.backend_sets.size() < on_.oci.limits.backend_sets)
      return name + " is refused though there is room";
    // Old rules lead to the pods of whichever Services they named.
    const bool keeps_rules =
        on_.route_condition(name, "Accepted").message.ends_with("keeps the rules that it had");
    if (keeps_rules)
      return are_all_alive(on_.serving(name))
                 ? ""
                 : name + " keeps rules that lead to pods that have gone";
    pods.clear();
    reason = "NotAccepted";
  } else if (redirects) {
    pods.clear();
  } else if (!on_.kubernetes.find<service>(rule.backends[0].target.key)) {
    reason = "BackendNotResolved";
  } else if (pods.empty()) {
    reason = "NoReadyEndpoints";
  }
  if (is_redirected(on_.oci.at(id).config, "/" + name) != (redirects && reason == "Programmed"))
    return name + " is redirected and should not be, or the other way round";
  if (on_.serving(name) != pods)
    return name + " reaches the wrong pods";
  const auto said = on_.route_condition(name, "Programmed").reason;
  return said == reason ? "" : name + " says " + said + " and not " + reason;
}

std::string inspector::unused_part_on(const oci::load_balancer& machine) {
  std::size_t users = 0;
  for (const auto& subject : on_.kubernetes.all<gateway>())
    users += on_.load_balancer_of(subject->meta.key.name) == machine.id ? 1 : 0;
  const auto foreign = machine.id == on_.adopted ? 1U : 0U;
  if (users == 0 || machine.config.listeners.size() != users + foreign
      || machine.config.policies.size() != users)
    return machine.id + " is leaked, or has a listener or policy too many";

  if (machine.config.certificates.size() > 1)
    return machine.id + " has a certificate too many";

  std::set<std::string> used{"theirs", "troupe_default"};
  for (const auto& [name, policy] : machine.config.policies) {
    for (const auto& rule : policy.rules) {
      used.insert(rule.backend_set);
      const auto is_its_route = [&](const auto& route) {
        return rules::tag_of(route->id()) == rules::owner_of(rule)
               && on_.load_balancer_of(route->parents[0].key.name) == machine.id;
      };
      if (rule.name != "no_routes"
          && std::ranges::none_of(on_.kubernetes.all<http_route>(), is_its_route))
        return "the rule " + rule.name + " has outlived its route";
    }
  }
  for (const auto& [name, set] : machine.config.backend_sets)
    if (!used.contains(name))
      return "the set " + name + " is leaked";
  return {};
}

} // namespace troupe::test
