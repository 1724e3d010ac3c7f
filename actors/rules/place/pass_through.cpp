#include "actors/rules/place/pass_through.hpp"

#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/resolve/termination.hpp"
#include "actors/rules/resolve/tls_options.hpp"
#include "actors/rules/status/reasons.hpp"

namespace troupe::rules {
namespace {

using step = pass_through::step;
using obstacle = std::optional<std::string>;

bool needs_oci(const lowered_rule& rule) {
  return rule.proxied && rule.proxied->why_oci_only;
}

obstacle why_a_route_needs_oci(const port_plan& plan) {
  const auto counts = [](const route_report& each) {
    return std::ranges::any_of(each.rules, needs_oci);
  };
  for (const auto& route : routes_on(plan.listeners, counts))
    for (const auto& rule : route->rules)
      if (needs_oci(rule))
        return fmt::format("that would break route {}: {}", to_string(route->id().key),
                           describe(rule.proxied->why_oci_only));
  return std::nullopt;
}

bool hides_requests_from_waf(const port_plan& plan) {
  return std::ranges::any_of(plan.listeners, [](const served_listener& each) {
    return each.spec->is_http() && each.gateway->intent->traffic.waf_policy_id;
  });
}

/// These also take back a port that is passed through already.
obstacle why_never_passed(const port_plan& on_proxy, const observed_usage& held) {
  if (held.stage != fallback_stage::on)
    return "the fallback proxy is not on";
  if (held.pass_through.uses_nodes)
    return "backendMode is NodePort";
  if (on_proxy.traffic().ends_at_oci())
    return "termination is LoadBalancer";
  if (!on_proxy.traffic().ends_at_proxy() && hides_requests_from_waf(on_proxy))
    return "the WAF would not see its requests. To allow that, set termination: Proxy in the "
           "GatewayConfig";
  if (!on_proxy.traffic().ends_at_proxy() && !on_proxy.listeners.front().spec->can_pass_through)
    return "its Gateway does not use the fallback proxy";
  for (const auto& each : on_proxy.listeners)
    if (auto why = why_only_oci_can_end(each))
      return fmt::format("{} (listener {} of {})", *why, each.spec->name,
                         to_string(each.spec->set.value_or(each.gateway->intent->gateway_key())));
  return std::nullopt;
}

/// A grant that is not known yet may say so.
bool was_needed(int port, const pass_through_facts& facts) {
  return facts.active.contains(port)
         && (!facts.granted.contains(port) || facts.granted.at(port).is_needed);
}

/// OCI has a listener for each, and a port's listeners change protocol one write at a time.
bool has_several_certificates(const auto& settings) {
  return map_to_set(settings, source_of).size() > 1;
}

class port_judge {
public:
  port_judge(const port_choices& choices, const observed_usage& held, const names& naming)
      : choices_(choices),
        port_(choices.port),
        plan_(choices.on_proxy),
        held_(held),
        facts_(held.pass_through),
        naming_(naming),
        need_(need_of(choices, held, naming)) {}

  port_decision decide(spare_room& room) const {
    if (!is_needed() && !is_asked_for())
      return is_active() && !why_never_passed(plan_, held_) && would_need_several_listeners()
                 ? port_decision{.at = step::passed,
                                 .remark = "the port stays passed through, since "
                                           + wrong_certificates("LoadBalancer")}
                 : port_decision{};
    port_decision next{.at = next_step(), .is_needed = is_needed()};
    next.has_probe_listener = next.at == step::preparing && !can_probe_by_rule();
    auto why = why_not();
    if (!why && !take_room(next, room) && !is_active())
      why = "OCI has no room for its backend set, or for a listener to check the proxy by";
    if (!why)
      return next;
    const bool is_worth_telling =
        is_asked_for()
        || (need_ == port_need::lack ? plan_.listeners.front().spec->can_pass_through
                                     : !why_never_passed(plan_, held_) && would_cut_connections());
    if (!is_worth_telling)
      return {};
    return {.obstacle = *why, .remark = "the port is not passed through, since " + *why};
  }

private:
  bool is_active() const { return facts_.active.contains(port_); }
  bool is_asked_for() const { return plan_.traffic().ends_at_proxy(); }
  bool is_idle() const { return facts_.idle.contains(port_); }
  bool is_probed() const { return facts_.probed.contains(port_); }
  bool oci_would_serve_tls_streams() const {
    return choices_.on_oci != nullptr && choices_.on_oci->listeners.front().spec->protocol == "TLS";
  }
  bool has_only_streams() const { return plan_.http_listeners().empty(); }

  bool is_needed() const {
    const bool is_sent_back = plan_.listeners.front().spec->protocol == "TCP"
                              && plan_.traffic().mode() == placement_mode::direct;
    return need_ != port_need::none || (was_needed(port_, facts_) && !is_sent_back);
  }

  static std::string wrong_certificates(std::string_view termination) {
    return fmt::format("OCI takes a write for each of its certificates, and meanwhile some hosts "
                       "would be shown the "
                       "wrong one. To allow that, set termination: {} in the GatewayConfig",
                       termination);
  }

  bool would_need_several_listeners() const {
    return has_several_certificates(choices_.on_oci->tls | std::views::values);
  }

  step next_step() const {
    if (is_active())
      return falls_back() ? step::preparing : step::passed;
    return needs_no_check() || is_ready() ? step::passed : step::preparing;
  }

  /// Whether the port is passed through before OCI has found the proxy healthy.
  bool needs_no_check() const {
    if (choices_.on_oci == nullptr)
      return true;
    // A port whose check has begun was live, and is idle only while its Pods restart.
    const bool has_nothing_to_lose = plan_.held.empty() || (is_idle() && !is_probed());
    return has_nothing_to_lose
           && (is_asked_for() || oci_would_serve_tls_streams() || !facts_.lacks_pods);
  }

  /// While the proxy is of no use, OCI serves what it can of the port. It takes no port whose
  /// backends are told of clients' certificates, and one that it would not give back by itself only
  /// for a fault that will not pass.
  bool falls_back() const {
    if (is_asked_for() || !choices_.fits_oci() || (has_only_streams() && need_ == port_need::lack)
        || !plan_.client_authorities.empty())
      return false;
    if (!facts_.is_down(port_))
      return plan_.listeners.front().spec->protocol == "TCP" && reaches_no_stream_backend();
    return facts_.blocked.contains(port_)
           || (!oci_would_serve_tls_streams() && !would_need_several_listeners());
  }

  bool is_ready() const {
    return facts_.ready.contains(port_) && reaches_stream_backends()
           && grant_wanted_for(port_, plan_, held_, is_needed())
                  == find_or_empty(facts_.granted, port_);
  }

  /// Of the route that OCI would serve. A port's HTTP rules move to the proxy one by one instead.
  auto stream_backends() const {
    const auto routes = routes_on({choices_.on_oci->listeners.front()});
    const bool has_stream = !routes.empty() && routes.front()->traits().is_stream();
    return map_to_vector(has_stream ? ports_of(routes.front()->rules.front())
                                    : std::set<service_port>{},
                         [&](const auto& each) { return find_or_empty(held_.facts.ports, each); });
  }

  bool reaches_stream_backends() const {
    const auto backends = stream_backends();
    const auto is_reached = [](const auto& each) { return each.reach == health_state::healthy; };
    const auto is_checked = [](const auto& each) { return each.has_endpoints; };
    return std::ranges::all_of(backends, is_reached)
           && (backends.empty() || is_asked_for() || need_ == port_need::lack
               || std::ranges::any_of(backends, is_checked));
  }

  /// As when a NetworkPolicy admits only the load balancer.
  bool reaches_no_stream_backend() const {
    const auto backends = stream_backends();
    return !backends.empty() && std::ranges::all_of(backends, [](const auto& each) {
      return each.reach == health_state::unhealthy;
    });
  }

  /// A GRPC listener may have no rule for a set in the clear.
  bool can_probe_by_rule() const {
    if (oci::carries_streams(choices_.on_oci->protocol) || held_.carries_grpc(port_))
      return false;
    const auto routes = routes_on(choices_.on_oci->listeners);
    const auto is_grpc = [](const auto& route) { return route->traits().is_grpc(); };
    return choices_.on_oci->protocol != oci::grpc_protocol
           && (routes.empty() || !std::ranges::all_of(routes, is_grpc));
  }

  obstacle why_not() const {
    if (auto why = why_never_passed(plan_, held_))
      return why;
    if (shares_with_udp())
      return "OCI has one listener for its TCP and its UDP";
    return is_active() ? std::nullopt : why_not_begin();
  }

  /// A new UDP listener does not put out what only the proxy can serve.
  bool shares_with_udp() const {
    const auto is_udp = [](const served_listener& each) { return each.spec->point().is_udp; };
    const auto& protocol = find_or_empty(plan_.held, {port_}).protocol;
    return choices_.on_oci != nullptr && std::ranges::any_of(choices_.on_oci->listeners, is_udp)
           && (need_ != port_need::lack || protocol == oci::udp_protocol
               || protocol == oci::tcp_and_udp_protocol);
  }

  obstacle why_not_begin() const {
    std::vector<oci::tls_settings> presented;
    for (const auto& [point, each] : plan_.held) {
      if (!has_hand_rules_of({}, each) || each.proxy_protocol > 0)
        return "someone has given its listener in OCI rules or settings that it would lose";
      presented.push_back(each.tls.value_or(oci::tls_settings{}));
    }
    for (const auto* refused : {&held_.refused.of(oci::listener{naming_.for_listener({port_})}),
                                &held_.refused.of(oci::listener{naming_.probe_listener(port_)}),
                                &held_.refused.of(oci::backend_set{naming_.proxy_set(port_)})})
      if (refused->is_final())
        return describe(reason{cause::refused_by_oci, {refused->words}});
    // A route that comes after the grant must not keep a port from returning to the proxy.
    if (auto why = facts_.granted.contains(port_) ? std::nullopt : why_a_route_needs_oci(plan_))
      return why;
    if (!is_asked_for() && has_several_certificates(presented))
      return wrong_certificates("Proxy");
    // A policy's author has asked for what only the proxy can do, and the port would be closed
    // else.
    if (has_ranges_for_proxy(plan_))
      return std::nullopt;
    if (!is_asked_for() && would_cut_connections())
      return "OCI may cut its open connections. To allow that, once, set termination: Proxy in the "
             "GatewayConfig";
    if (!is_asked_for() && takes_any_sni_now())
      return "OCI gives its oldest route every connection, and the proxy would drop those whose "
             "SNI no "
             "route names. To allow that, set termination: Proxy in the GatewayConfig";
    return std::nullopt;
  }

  /// A port that OCI has only stood in on is granted already, and goes back unasked.
  bool would_cut_connections() const {
    return plan_.listeners.front().spec->protocol == "TCP" && !plan_.held.empty() && !is_idle()
           && !facts_.granted.contains(port_) && plan_.traffic().mode() != placement_mode::proxy;
  }

  bool takes_any_sni_now() const {
    return oci_would_serve_tls_streams()
           && oci::carries_streams(find_or_empty(plan_.held, {port_}).protocol);
  }

  bool take_room(const port_decision& next, spare_room& room) const {
    const bool is_counted =
        choices_.on_oci != nullptr && oci::carries_streams(choices_.on_oci->protocol);
    auto left = room;
    if (next.at == step::preparing)
      left.sets -= naming_.is_for_network() ? 2 : 1;
    else if (!is_counted)
      --left.sets;
    left.listeners -= next.has_probe_listener ? 1 : 0;
    if (left.sets < 0 || (next.has_probe_listener && left.listeners < 0))
      return false;
    room = left;
    return true;
  }

  const port_choices& choices_;
  int port_;
  const port_plan& plan_;
  const observed_usage& held_;
  const pass_through_facts& facts_;
  const names& naming_;
  port_need need_;
};

} // namespace

bool stays_passed(int port, const port_plan& on_proxy, const observed_usage& held) {
  const auto& facts = held.pass_through;
  return facts.active.contains(port) && !on_proxy.http_listeners().empty()
         && !why_never_passed(on_proxy, held)
         && (on_proxy.traffic().ends_at_proxy()
             || (was_needed(port, facts) && !facts.is_down(port)));
}

port_decision decide_port(const port_choices& choices, const observed_usage& held,
                          const names& naming, spare_room& room) {
  return port_judge{choices, held, naming}.decide(room);
}

passed_port grant_wanted_for(int port, const port_plan& on_proxy, const observed_usage& held,
                             bool is_needed) {
  const auto& facts = held.pass_through;
  const auto granted = find_or_empty(facts.granted, port).target_port;
  passed_port wanted{.target_port = granted > 0 ? granted : find_or_empty(facts.active, port),
                     .client_authorities = on_proxy.client_authorities,
                     .admits_any_client = on_proxy.admits_any_client,
                     .is_needed = is_needed};
  for (const auto& [point, tls] : on_proxy.tls)
    wanted.certificates[point.hostname] = tls.certificate_name;
  return wanted;
}

std::optional<std::string> why_only_oci_can_end(const served_listener& served) {
  const auto* const tls = served.tls_termination();
  if (tls == nullptr)
    return std::nullopt;
  if (!tls->client_authorities.empty() && served.spec->protocol == "TLS")
    return "only OCI validates client certificates on a TLS listener";
  if (tls->client_authorities.size() > largest_client_authorities)
    return fmt::format("the authorities for its clients pass the proxy's limit of {} KiB",
                       largest_client_authorities / 1024);
  if (!tls->versions.empty() || !tls->cipher_suite.empty())
    return fmt::format("only OCI takes the options {} and {}", versions_option,
                       cipher_suite_option);
  for (const auto& each : tls->certificates) {
    if (!each.id.empty())
      return "only OCI has the key of a certificate in the Certificates service";
    if (const auto why = each.keys ? why_not_for_proxy(*each.keys) : std::nullopt)
      return fmt::format("the certificate in Secret {} {}", to_string(each.secret_key), *why);
  }
  return std::nullopt;
}

} // namespace troupe::rules
