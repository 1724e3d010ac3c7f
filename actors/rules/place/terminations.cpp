#include "actors/rules/place/terminations.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/place/pass_through.hpp"
#include "actors/rules/place/port_listeners.hpp"
#include "actors/rules/place/ports.hpp"

namespace troupe::rules {
namespace {

/// OCI gives a port to its first listener. Where a Gateway has both HTTPS and TLS on one, the kind
/// that OCI serves there comes first, or else HTTPS.
std::vector<served_listener> in_order_of_claim(const gateway_input& gateway,
                                               const observed_usage& held) {
  const auto is_usual = [&](const listener& each) {
    return each.is_http()
           != oci::carries_streams(find_or_empty(held.oci_listeners, {each.port}).protocol);
  };
  const auto usual_ports =
      map_to_set(filtered(gateway.intent->listeners, is_usual), std::mem_fn(&listener::port));
  auto all = map_to_vector(gateway.intent->listeners,
                           [&](const listener& each) { return served_listener{&gateway, &each}; });
  std::ranges::stable_partition(all, [&](const served_listener& each) {
    return is_usual(*each.spec) || !usual_ports.contains(each.spec->port);
  });
  return all;
}

/// The ports as they are given out when certain ones are passed through.
struct port_layout {
  port_plans ports;
  std::map<const listener*, rejection> rejected;
  oci::by_name<oci::certificate> bundles;
};

class port_placer {
public:
  port_placer(placement& placed, const std::vector<gateway_input>& gateways,
              const observed_usage& held, const names& naming, const oci::limits& limits)
      : placed_(placed), held_(held), facts_(held.pass_through), naming_(naming), limits_(limits) {
    for (const auto& gateway : gateways)
      append(listeners_, in_order_of_claim(gateway, held));
  }

  port_plans place() && {
    on_proxy_ = lay_out(map_to_set(listeners_, [](const auto& each) { return each.spec->port; }));
    for (const auto& [port, plan] : on_proxy_.ports)
      if (stays_passed(port, plan, held_)) {
        passed_.insert(port);
        decisions_[port] = {.at = pass_through::step::passed,
                            .is_needed = find_or_empty(facts_.granted, port).is_needed};
      }
    // A port that is passed through leaves OCI room for the others, so they are judged again.
    for (chosen_ = lay_out(passed_); pass_one_more();)
      chosen_ = lay_out(passed_);

    for (const auto& [port, decision] : decisions_)
      carry_out(port, decision);
    keep_leaving_ports();
    note_rejections();
    note_certificates();
    return std::move(chosen_.ports);
  }

private:
  port_layout lay_out(const std::set<int>& passed) const {
    port_allocator allocator{listeners_, held_, naming_, limits_, passed};
    port_layout made;
    for (const auto& each : listeners_)
      if (auto why = allocator.admit(each))
        made.rejected[each.spec] = std::move(*why);
    allocator.add_further_certificates();
    made.bundles = allocator.certificates();
    made.ports = std::move(allocator.ports());
    return made;
  }

  /// Takes the one with the most certificates, since the others may lack only the room that it has.
  bool pass_one_more() {
    auto room = room_left();
    std::optional<int> next;
    for (const auto& [port, plan] : on_proxy_.ports) {
      if (passed_.contains(port))
        continue;
      decisions_[port] =
          decide_port({port, plan, find_or_null(chosen_.ports, port)}, held_, naming_, room);
      if (decisions_[port].at == pass_through::step::passed
          && (!next || plan.tls.size() > on_proxy_.ports.at(*next).tls.size()))
        next = port;
    }
    if (next && !facts_.active.contains(*next))
      note_waiting_listeners(*next);
    return next && passed_.insert(*next).second;
  }

  spare_room room_left() const {
    auto sets = held_.fixed_sets;
    if (!naming_.is_for_network())
      sets.insert(naming_.default_set());
    for (const auto& [port, plan] : chosen_.ports)
      if (plan.is_passed || oci::carries_streams(plan.protocol))
        sets.insert(naming_.proxy_set(port));
    const auto listeners = held_.fixed_listeners + oci_listeners_for(chosen_.ports, {}).size();
    return {static_cast<std::ptrdiff_t>(limits_.backend_sets) - std::ssize(sets),
            static_cast<std::ptrdiff_t>(limits_.listeners)
                - static_cast<std::ptrdiff_t>(listeners)};
  }

  /// Those that OCI does not serve as they ask. They are not refused, since the proxy must load
  /// them.
  void note_waiting_listeners(int port) {
    const auto* const on_oci = find_or_null(chosen_.ports, port);
    for (const auto& each : on_proxy_.ports.at(port).listeners) {
      const auto point = each.spec->point();
      if (on_oci == nullptr || !on_oci->has_listener(each) || each.admits_any_client()
          || (each.tls_termination() != nullptr && !shows_own_certificate(*on_oci, point)))
        placed_.waiting_listeners.insert(point);
    }
  }

  bool shows_own_certificate(const port_plan& on_oci, const listen_point& point) const {
    return on_oci.tls.contains(point)
           && source_of(on_oci.tls.at(point))
                  == source_of(on_proxy_.ports.at(point.port).tls.at(point));
  }

  void carry_out(int port, const port_decision& decision) {
    auto* const plan = chosen_.ports.contains(port) ? &chosen_.ports.at(port) : nullptr;
    if (!decision.obstacle.empty())
      placed_.obstacles[port] = decision.obstacle;
    if (plan == nullptr)
      return;
    if (decision.at == pass_through::step::preparing)
      keep_to_one_certificate(port, *plan);
    if (!plan->is_passed && (decision.at || plan->admits_any_client))
      note_waiting_listeners(port);
    if (decision.at)
      add_pass_through(port, decision);
    const auto remark =
        decision.remark.empty() && decision.at ? describe_progress(port) : decision.remark;
    for (const auto& each : decision.at ? on_proxy_.ports.at(port).listeners : plan->listeners)
      if (!remark.empty())
        placed_.warnings.emplace(each.spec->point(), remark);
  }

  /// A second certificate in OCI would make the port wait for its owner. The others wait for the
  /// proxy instead, unless OCI cannot reach that.
  void keep_to_one_certificate(int port, port_plan& plan) const {
    if (!plan.is_secure || plan.traffic().ends_at_proxy() || facts_.unreachable.contains(port))
      return;
    const auto& shown = find_or_empty(plan.held, {port}).tls;
    const auto live = std::ranges::find_if(plan.tls, [&](const auto& each) {
      return shown && source_of(each.second) == source_of(*shown);
    });
    const auto kept = live != plan.tls.end() ? live->second : plan.tls.at({port});
    std::erase_if(plan.tls, [&](const auto& each) { return each.second != kept; });
    plan.tls[{port}] = kept;
  }

  void add_pass_through(int port, const port_decision& decision) {
    auto& made = placed_.pass_throughs[port] = {
        .at = decision.at.value(),
        .wanted = grant_wanted_for(port, on_proxy_.ports.at(port), held_, decision.is_needed),
        .granted = find_or_empty(facts_.granted, port),
        .is_open = facts_.open.contains(port),
        .is_down = facts_.is_down(port)};
    for (const auto& [hostname, name] : made.wanted.certificates)
      if (const auto& bundle = on_proxy_.bundles.at(name); !bundle.chain.empty())
        made.keys[name] = {bundle.chain, bundle.private_key};
    made.has_set = placed_.is_passed(port)
                   || (made.wanted.target_port > 0
                       && (made.is_open || held_.sets.contains(naming_.proxy_set(port))));
    if (decision.has_probe_listener && made.has_set)
      made.probe_port = free_port_from(made.wanted.target_port);
  }

  int free_port_from(int port) const {
    while (chosen_.ports.contains(port) || held_.taken_ports.contains(port)
           || contains(placed_.pass_throughs | std::views::values, port, &pass_through::probe_port))
      ++port;
    return port;
  }

  std::string describe_progress(int port) const {
    const auto& made = placed_.pass_throughs.at(port);
    if (placed_.is_passed(port) && made.is_down)
      return facts_.lacks_pods
                 ? "the port is passed through to the fallback proxy, which has no ready pod"
                 : fmt::format("the port is passed through to the fallback proxy, which OCI does "
                               "not find healthy on port {}",
                               made.granted.target_port);
    if (facts_.lacks_pods)
      return "the fallback proxy has no ready pod, so OCI ends the port and serves what it can";
    if (made.wanted != made.granted || !facts_.loaded.contains(port))
      return "the fallback proxy has yet to load the port, or its newest certificates";
    if (placed_.is_passed(port))
      return "it passes the port through to the fallback proxy";
    return fmt::format("the port is passed through once the fallback proxy serves all its rules, "
                       "and OCI finds the proxy healthy on port {}",
                       made.granted.target_port);
  }

  /// A port that is frozen has no plan, and its set must follow the proxy's pods all the same.
  void keep_leaving_ports() {
    for (const auto& [port, target_port] : facts_.active)
      if (chosen_.ports.contains(port) || held_.taken_ports.contains(port))
        placed_.pass_throughs.try_emplace(port, pass_through{pass_through::step::leaving,
                                                             {target_port},
                                                             find_or_empty(facts_.granted, port)});
  }

  void note_rejections() {
    for (const auto& each : listeners_) {
      const auto point = each.spec->point();
      const auto* const on_proxy = find_or_null(on_proxy_.rejected, each.spec);
      if (!chosen_.rejected.contains(each.spec)
          || (placed_.is_preparing(point.port) && on_proxy == nullptr))
        continue;
      auto why = on_proxy != nullptr && naming_.is_for_network() && !point.is_udp
                     ? *on_proxy
                     : chosen_.rejected.at(each.spec);
      if (on_proxy == nullptr && placed_.obstacles.contains(point.port))
        why.message +=
            "; the fallback proxy could serve it, but " + placed_.obstacles.at(point.port);
      placed_.rejected_listeners[each.gateway->intent->gateway_key()][point] = std::move(why);
    }
  }

  void note_certificates() {
    for (const auto& [port, plan] : chosen_.ports)
      for (const auto& [point, tls] : plan.tls)
        if (!plan.is_passed && !tls.certificate_name.empty())
          placed_.certificates[tls.certificate_name] = chosen_.bundles.at(tls.certificate_name);
  }

  placement& placed_;
  const observed_usage& held_;
  const pass_through_facts& facts_;
  const names& naming_;
  const oci::limits& limits_;
  std::vector<served_listener> listeners_;
  /// With every port passed through, and with only those in `passed_`.
  port_layout on_proxy_;
  port_layout chosen_;
  std::set<int> passed_;
  std::map<int, port_decision> decisions_;
};

} // namespace

port_plans place_ports(placement& placed, const std::vector<gateway_input>& gateways,
                       const observed_usage& held, const names& naming, const oci::limits& limits) {
  return port_placer{placed, gateways, held, naming, limits}.place();
}

} // namespace troupe::rules
