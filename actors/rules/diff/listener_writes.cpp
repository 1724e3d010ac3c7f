#include "actors/rules/diff/listener_writes.hpp"

#include "actors/rules/core/hostnames.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

/// What OCI needs the listeners on one port to have in common.
auto port_traits(const oci::listener& listener) {
  return std::pair{listener.protocol,
                   listener.tls ? std::optional{listener.tls->versions} : std::nullopt};
}

bool is_in_use(const oci::rule_set& set, const oci::configuration& config) {
  return std::ranges::any_of(config.listeners, [&](const auto& entry) {
    return entry.second.rule_sets.contains(set.name);
  });
}

bool is_due(const oci::rule_set& wanted, const comparison& state) {
  const auto freed = find_or_empty(state.observed.rule_sets, wanted.name).rules.size();
  const bool has_room = wanted.rules.size() <= freed
                        || count_rule_set_rules(state.observed) - freed + wanted.rules.size()
                               <= state.limits.rule_set_rules;
  return has_room && !is_as_wanted(wanted, state.observed.rule_sets);
}

bool lacks_room_for_rules(const std::string& name, const comparison& state) {
  const auto* const wanted = find_or_null(state.wanted.rule_sets, name);
  return wanted != nullptr && !is_as_wanted(*wanted, state.observed.rule_sets)
         && !is_due(*wanted, state);
}

bool lacks_room(const oci::listener& listener, const comparison& state) {
  const auto& [wanted, observed, ours, limits] = state;
  const auto lacks_hostname = [&](const auto& name) {
    return !state.observed.hostnames.contains(name);
  };
  return (!observed.listeners.contains(listener.name)
          && observed.listeners.size() >= limits.listeners)
         || (std::ranges::any_of(listener.hostnames, lacks_hostname)
             && observed.hostnames.size() >= limits.hostnames)
         || lacks_room_for_rules(listener.name, state);
}

listen_point point_of(const oci::listener& listener, const oci::configuration& config) {
  const auto* const host = listener.hostnames.empty()
                               ? nullptr
                               : find_or_null(config.hostnames, *listener.hostnames.begin());
  return {listener.port, host == nullptr ? "" : host->hostname};
}

class listener_planner {
public:
  listener_planner(const comparison& state, write_phase when)
      : state_(state),
        when_(when),
        wanted_(oci_listeners_in(state.wanted, state.ours.naming)),
        observed_(oci_listeners_in(state.observed, state.ours.naming)) {}

  std::vector<planned_write> plan() && {
    const auto listeners = narrowest_first();
    for (const auto* listener : listeners)
      if (!state_.observed.listeners.contains(listener->name))
        consider(*listener);
    for (const auto* listener : listeners) {
      consider_rule_set(*listener);
      if (state_.observed.listeners.contains(listener->name))
        consider(*listener);
    }
    if (when_ == write_phase::before_policies)
      for (const auto& [point, present] : observed_)
        consider_removal(point, present);
    return std::move(writes_);
  }

private:
  std::vector<const oci::listener*> narrowest_first() const {
    auto listeners =
        map_to_vector(state_.wanted.listeners, [](const auto& each) { return &each.second; });
    std::ranges::stable_sort(listeners, std::greater{}, [&](const oci::listener* listener) {
      return specificity(point_of(*listener, state_.wanted).hostname);
    });
    return listeners;
  }

  void consider_rule_set(const oci::listener& listener) {
    const auto* const wanted = find_or_null(state_.wanted.rule_sets, listener.name);
    if (wanted == nullptr || !is_in_use(*wanted, state_.observed) || !is_due(*wanted, state_)
        || stands_in_for_another(listener))
      return;
    const auto* const present = find_or_null(state_.observed.rule_sets, listener.name);
    if (when_ == write_phase::after_policies || present == nullptr
        || includes(wanted->rules, present->rules))
      writes_.push_back({put(*wanted, state_.observed.rule_sets)});
  }

  void consider(const oci::listener& listener) {
    if (is_as_wanted(listener, state_.observed.listeners) || !has_its_parts(listener)
        || (when_ == write_phase::before_policies && !may_go_first(listener)))
      return;
    const auto* const odd = odd_neighbour_of(listener);
    if (odd == nullptr && !stands_in_for_another(listener))
      writes_.push_back({put(listener, state_.observed.listeners), {}, warning_for(listener)});
    else if (odd != nullptr && listener.hostnames.empty())
      writes_.push_back({{oci::write::verb::remove, *odd},
                         {},
                         "OCI needs all the listeners on a port to have the same protocol and TLS "
                         "versions, so "
                             + odd->name + " must go until they have changed"});
  }

  /// A host gains a redirect or a header edit by losing its own listener, if a wider one has that.
  void consider_removal(const listen_point& point, const oci_listener& present) {
    const auto name = state_.ours.naming.for_listener(point);
    const auto* const own = find_or_null(state_.observed.listeners, name);
    if (own == nullptr || point.hostname.empty() || wanted_.contains(point)
        || !state_.ours.may_change(name))
      return;
    const auto* const needed = most_specific(wanted_, point);
    const auto* const successor = most_specific(observed_, {point.port, wider(point.hostname)});
    const bool is_needed_by_others = std::ranges::any_of(wanted_, [&](const auto& other) {
      return most_specific(observed_, other.first) == &present;
    });
    if (needed != nullptr && successor != nullptr && serve_alike(*successor, *needed)
        && !is_needed_by_others && successor->rules != present.rules
        && includes(successor->rules, present.rules))
      writes_.push_back({{oci::write::verb::remove, *own}});
  }

  /// Whether some host is served right by the listener as it is, and its own is not there yet.
  bool stands_in_for_another(const oci::listener& listener) const {
    const auto point = point_of(listener, state_.wanted);
    const auto present = observed_.find(point);
    if (present == observed_.end() || serve_alike(present->second, wanted_.at(point)))
      return false;
    return std::ranges::any_of(wanted_, [&](const auto& other) {
      return other.first != point && most_specific(observed_, other.first) == &present->second
             && serve_alike(present->second, other.second)
             && !lacks_room_for_rules(state_.ours.naming.for_listener(other.first), state_);
    });
  }

  /// A port's other listeners can be made only once this one has their protocol and TLS versions.
  std::string warning_for(const oci::listener& listener) const {
    const auto* const present = find_or_null(state_.observed.listeners, listener.name);
    const bool has_neighbours =
        std::ranges::count(wanted_, listener.port, [](const auto& each) { return each.first.port; })
        > 1;
    if (present == nullptr || !has_neighbours || port_traits(*present) == port_traits(listener)
        || !present->tls)
      return {};
    return "OCI needs all the listeners on a port to have the same protocol and TLS versions, so "
           "every host meets the certificate of "
           + listener.name + " until its own listener is made";
  }

  bool has_its_parts(const oci::listener& listener) const {
    const auto& observed = state_.observed;
    const auto* const present = find_or_null(observed.listeners, listener.name);
    const auto has_hostname = [&](const std::string& name) {
      return is_as_wanted(state_.wanted.hostnames.at(name), observed.hostnames);
    };
    const auto has_rule_set = [&](const std::string& name) {
      return (present != nullptr && present->rule_sets.contains(name))
             || !state_.ours.naming.is_ours(name)
             || is_as_wanted(state_.wanted.rule_sets.at(name), observed.rule_sets);
    };
    return (present != nullptr || observed.listeners.size() < state_.limits.listeners)
           && observed.backend_sets.contains(listener.default_backend_set)
           && (listener.routing_policy.empty()
               || observed.policies.contains(listener.routing_policy))
           && has_certificate(observed, listener.tls) && suits_its_policy(listener)
           && std::ranges::all_of(listener.hostnames, has_hostname)
           && std::ranges::all_of(listener.rule_sets, has_rule_set);
  }

  bool suits_its_policy(const oci::listener& listener) const {
    return listener.protocol != oci::grpc_protocol
           || std::ranges::none_of(
               state_.observed.policies.at(listener.routing_policy).rules,
               [&](const auto& rule) { return leads_to_plaintext(rule, state_.observed); });
  }

  bool may_go_first(const oci::listener& listener) const {
    const auto* const root = find_or_null(state_.observed.listeners, listener.routing_policy);
    if (root == nullptr)
      return false;
    // OCI would refuse a policy that sends a GRPC listener's requests anywhere in the clear.
    if (root->protocol != listener.protocol || root->tls.has_value() != listener.tls.has_value())
      return root->protocol == oci::grpc_protocol && listener.protocol != oci::grpc_protocol;
    const auto* const present = find_or_null(state_.observed.listeners, listener.name);
    const auto rules = rules_of(listener, state_.wanted);
    if (present != nullptr)
      return includes(rules, rules_of(*present, state_.observed));
    // A new one that ends a redirect for its host needs the policy to have somewhere to send it.
    const auto* const met = most_specific(observed_, point_of(listener, state_.wanted));
    return met == nullptr || std::ranges::includes(rules.redirects, met->rules.redirects);
  }

  /// Our listener on the port that has another protocol or TLS versions, or null. It is null too if
  /// someone else's is as odd: OCI will refuse the write, so ours had better stay.
  const oci::listener* odd_neighbour_of(const oci::listener& listener) const {
    const oci::listener* odd = nullptr;
    for (const auto& [name, other] : state_.observed.listeners) {
      if (other.port != listener.port || name == listener.name
          || port_traits(other) == port_traits(listener))
        continue;
      if (!state_.ours.may_change(name))
        return nullptr;
      odd = &other;
    }
    return odd;
  }

  const comparison& state_;
  write_phase when_;
  oci_listener_map wanted_;
  oci_listener_map observed_;
  std::vector<planned_write> writes_;
};

} // namespace

std::vector<oci::write> listener_part_writes(const comparison& state) {
  const auto& present = state.observed.hostnames;
  std::vector<oci::write> writes;
  for (const auto& [name, hostname] : state.wanted.hostnames)
    if (!is_as_wanted(hostname, present)
        && (present.contains(name) || present.size() < state.limits.hostnames))
      writes.push_back(put(hostname, present));
  // A listener's own set is written in step with the routing policy. A port's TrafficPolicies come
  // first.
  for (const auto& [name, set] : state.wanted.rule_sets)
    if ((!is_in_use(set, state.observed) || !state.wanted.listeners.contains(name))
        && is_due(set, state))
      writes.push_back(put(set, state.observed.rule_sets));
  return writes;
}

std::vector<planned_write> listener_writes(const comparison& state, write_phase when) {
  return listener_planner{state, when}.plan();
}

std::map<int, std::set<std::string>> targets_to_open_ports(const comparison& state) {
  std::map<int, std::set<std::string>> by_port;
  const auto& proxy_set = find_or_empty(state.wanted.backend_sets, state.ours.naming.default_set());
  if (!proxy_set.tls || proxy_set.backends.empty())
    return by_port;
  for (const auto& [name, listener] : state.wanted.listeners) {
    const auto& root = find_or_empty(state.observed.listeners, listener.routing_policy);
    if (listener.default_backend_set != proxy_set.name || listener.routing_policy.empty()
        || state.observed.listeners.contains(name) || !root.routing_policy.empty())
      continue;
    auto targets = targets_of(listener);
    targets.push_back(oci::target_of(oci::routing_policy{listener.routing_policy}));
    targets.push_back(oci::target_of(proxy_set));
    for (const auto& bundle : proxy_set.tls->certificate_names())
      targets.push_back(oci::target_of(oci::certificate{bundle}));
    by_port[listener.port].insert(targets.begin(), targets.end());
  }
  return by_port;
}

std::set<std::string> listeners_to_spare(const comparison& state) {
  std::set<std::string> names;
  if (std::ranges::any_of(state.wanted.listeners,
                          [&](auto& each) { return lacks_room(each.second, state); }))
    return names;
  const auto wanted = oci_listeners_in(state.wanted, state.ours.naming);
  const auto observed = oci_listeners_in(state.observed, state.ours.naming);
  for (const auto& [point, each] : observed) {
    const auto* const needed = most_specific(wanted, point);
    if (needed == nullptr || point.hostname.empty())
      continue;
    const auto* const successor = most_specific(observed, {point.port, wider(point.hostname)});
    if (successor == nullptr || !serve_alike(*successor, *needed))
      names.insert(state.ours.naming.for_listener(point));
  }
  return names;
}

bool leads_to_plaintext(const oci::routing_rule& rule, const oci::configuration& config) {
  const auto* const set = find_or_null(config.backend_sets, rule.backend_set);
  return set != nullptr && !set->tls;
}

std::vector<std::string> targets_of(const oci::listener& listener) {
  std::vector targets{oci::target_of(listener)};
  if (listener.tls)
    targets.push_back(oci::target_of(oci::certificate{listener.tls->certificate_name}));
  for (const auto& name : listener.hostnames)
    targets.push_back(oci::target_of(oci::virtual_hostname{name}));
  for (const auto& name : listener.rule_sets)
    targets.push_back(oci::target_of(oci::rule_set{name}));
  return targets;
}

std::size_t count_rule_set_rules(const oci::configuration& config) {
  return sum_of(config.rule_sets, [](const auto& each) { return each.second.rules.size(); });
}

} // namespace troupe::rules
