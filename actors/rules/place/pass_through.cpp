#include "actors/rules/place/pass_through.hpp"

#include "actors/rules/resolve/tls_options.hpp"
#include "actors/rules/status/reasons.hpp"

namespace troupe::rules {
namespace {

using step = pass_through::step;
using obstacle = std::optional<std::string>;

bool asks_to_pass_through(const port_plan& plan) {
  return !oci::carries_streams(plan.protocol)
         && plan.listeners.front().gateway->intent->traffic.passes_through();
}

obstacle why_only_oci_can_end(const served_listener& served) {
  const auto* const tls = served.tls_termination();
  if (tls == nullptr)
    return std::nullopt;
  if (!tls->client_authorities.empty())
    return "only OCI validates client certificates";
  if (!tls->versions.empty() || !tls->cipher_suite.empty())
    return fmt::format("only OCI takes the options {} and {}", versions_option,
                       cipher_suite_option);
  for (const auto& each : tls->certificates) {
    if (!each.id.empty())
      return "only OCI has the key of a certificate in the Certificates service";
    if (each.keys && each.keys->is_weak)
      return fmt::format(
          "the certificate in Secret {} has a key or a signature that is too weak for the proxy",
          to_string(each.secret_key));
    if (each.keys && joined_pem(*each.keys).reveal().size() > largest_joined_pem)
      return fmt::format("the certificate and key in Secret {} pass the proxy's limit of {} KiB",
                         to_string(each.secret_key), largest_joined_pem / 1024);
  }
  return std::nullopt;
}

obstacle why_a_route_needs_oci(const served_listener& served) {
  for (const auto& route : served.gateway->routes)
    for (const auto& rule : route->rules)
      if (rule.proxied && rule.proxied->why_oci_only && served.takes(*route))
        return fmt::format("that would break route {}: {}", to_string(route->id().key),
                           describe(rule.proxied->why_oci_only));
  return std::nullopt;
}

class pass_through_placer {
public:
  pass_through_placer(int port, port_plan& plan, const observed_usage& held, const names& naming)
      : port_(port), plan_(plan), held_(held), facts_(held.pass_through), naming_(naming) {}

  std::optional<pass_through> place(bool has_room) {
    if (asks_to_pass_through(plan_)) {
      const auto why = why_not(has_room);
      if (!why)
        return take_next_step();
      warn("the port is not passed through, since " + *why);
    }
    if (!is_active())
      return std::nullopt;
    return pass_through{step::leaving, {facts_.active.at(port_)}};
  }

private:
  bool is_active() const { return facts_.active.contains(port_); }

  obstacle why_not(bool has_room) const {
    if (held_.stage != fallback_stage::on)
      return "the fallback proxy is not on";
    if (facts_.uses_nodes)
      return "backendMode is NodePort";
    for (const auto& each : plan_.listeners)
      if (auto why = why_only_oci_can_end(each))
        return why;
    return is_active() ? std::nullopt : why_not_begin(has_room);
  }

  /// None of these takes back a port that is passed through already.
  obstacle why_not_begin(bool has_room) const {
    if (!has_room)
      return "OCI has no room for its backend set";
    if (std::ranges::any_of(plan_.held,
                            [](const auto& each) { return !has_hand_rules_of({}, each.second); }))
      return "someone has given its listener in OCI rules that a TCP listener cannot have";
    for (const auto* refused : {&held_.refused.of(oci::listener{naming_.for_port(port_)}),
                                &held_.refused.of(oci::backend_set{naming_.proxy_set(port_)})})
      if (refused->is_final())
        return describe(reason{cause::refused_by_oci, {refused->words}});
    for (const auto& each : plan_.listeners)
      if (auto why = why_a_route_needs_oci(each))
        return why;
    return std::nullopt;
  }

  pass_through take_next_step() {
    const auto& granted = find_or_empty(facts_.granted, port_);
    pass_through next{.wanted = {granted.target_port > 0 ? granted.target_port
                                                         : find_or_empty(facts_.active, port_)},
                      .granted = granted};
    for (const auto& [point, tls] : plan_.tls)
      next.wanted.certificates[point.hostname] = tls.certificate_name;
    const bool is_given = granted.target_port > 0 && next.wanted == granted;
    if (is_active() || plan_.held.empty() || (is_given && facts_.ready.contains(port_)))
      next.at = step::passed;
    next.has_set = next.at == step::passed || (next.wanted.target_port > 0 && may_be_checked());
    if (!is_given || !facts_.loaded.contains(port_))
      warn("the fallback proxy has yet to load the port, or its newest certificates");
    else if (next.at == step::preparing)
      warn(fmt::format("the port is passed through once the fallback proxy serves all its rules, "
                       "and OCI finds the proxy healthy on port {}",
                       granted.target_port));
    return next;
  }

  /// A backend that has failed its checks is reported healthy some checks before it takes traffic
  /// again. So OCI must not begin to check a port that the proxy has yet to open.
  bool may_be_checked() const {
    return facts_.loaded.contains(port_) || held_.sets.contains(naming_.proxy_set(port_));
  }

  void warn(const std::string& text) {
    for (const auto& each : plan_.listeners)
      plan_.warnings.emplace(each.spec->point(), text);
  }

  int port_;
  port_plan& plan_;
  const observed_usage& held_;
  const pass_through_facts& facts_;
  const names& naming_;
};

} // namespace

std::map<int, pass_through> place_pass_throughs(port_plans& ports, const observed_usage& held,
                                                const names& naming, const oci::limits& limits,
                                                std::set<std::string>& sets) {
  const auto for_streams = sum_of(ports, [](const auto& each) -> std::size_t {
    return oci::carries_streams(each.second.protocol) ? 1 : 0;
  });
  std::map<int, pass_through> placed;
  for (const auto& [port, target_port] : held.pass_through.active) {
    // A port that is frozen has no plan, and its set must follow the proxy's pods all the same.
    if (held.taken_ports.contains(port))
      placed[port] = {step::leaving, {target_port}};
    if (ports.contains(port) || placed.contains(port))
      sets.insert(naming.proxy_set(port));
  }
  for (auto& [port, plan] : ports) {
    const bool has_room = sets.size() + for_streams < limits.backend_sets;
    if (auto next = pass_through_placer{port, plan, held, naming}.place(has_room)) {
      placed[port] = std::move(*next);
      sets.insert(naming.proxy_set(port));
    }
  }
  return placed;
}

std::optional<rejection> why_not_on_passed_port(const served_listener& newcomer,
                                                const port_plan& plan, const observed_usage& held) {
  if (!plan.is_tenant(newcomer) || !asks_to_pass_through(plan)
      || !held.pass_through.active.contains(newcomer.spec->port))
    return std::nullopt;
  const auto why = why_only_oci_can_end(newcomer);
  if (!why)
    return std::nullopt;
  return rejection{"UnsupportedValue",
                   "its port is passed through to the fallback proxy, and " + *why};
}

} // namespace troupe::rules
