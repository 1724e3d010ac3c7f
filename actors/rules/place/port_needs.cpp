#include "actors/rules/place/port_needs.hpp"

#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/oci_policies.hpp"
#include "actors/rules/place/proxy_needs.hpp"
#include "actors/rules/table/client_certificates.hpp"

namespace troupe::rules {
namespace {

bool has_h2c_backend(const lowered_rule& rule) {
  return rule.proxied && std::ranges::any_of(rule.proxied->backends, [](const auto& each) {
           return each.destination && each.destination->speaks_http2 && !each.destination->tls;
         });
}

/// An option that sets OCI's protocol also settles which kinds of route the port takes.
port_need need_of_requests(const port_plan& plan) {
  const auto has = [&](bool (*is_such)(const route_report&)) {
    return !routes_on(plan.listeners, is_such).empty();
  };
  const bool has_grpc = has([](const auto& route) { return route.traits().is_grpc(); });
  const bool is_lacking =
      plan.is_secure ? has_grpc && plan.protocol.empty()
                           && has([](const auto& route) { return !route.traits().is_grpc(); })
                     : has_grpc || has([](const auto& route) {
                         return std::ranges::any_of(route.rules, has_h2c_backend);
                       });
  return is_lacking ? port_need::lack : port_need::none;
}

bool needs_proxy_for_backends(const lowered_rule& rule, const served_listener& served) {
  const bool shows_certificate = served.gateway->intent->client_certificate
                                 && served.tls_termination() != nullptr && has_backend_tls(rule);
  return (rule.why_inexact || shows_certificate) && suits_proxy(rule) && !ports_of(rule).empty();
}

/// A TLS port that OCI serves has clients whose SNI nobody has looked at, so it has no preference.
port_need need_of_streams(const port_choices& choices, const observed_usage& held,
                          const names& naming) {
  const auto& served = choices.on_proxy.listeners.front();
  const auto entries = rank_streams(served);
  if (has_ranges_for_proxy(choices.on_proxy)
      || map_to_set(entries, std::mem_fn(&table_entry::route)).size() > 1
      || (!entries.empty() && needs_proxy_for_backends(entries.front().rule(), served)))
    return port_need::lack;
  if (served.spec->protocol == "TLS")
    return choices.on_proxy.held.empty() ? port_need::preference : port_need::none;
  if (entries.empty() || !entries.front().rule().backends)
    return port_need::none;
  const auto set_name = naming.for_listener({choices.port});
  const placeable_rule rule{*entries.front().rule().backends, set_name,
                            choices.on_proxy.traffic().mode(), true};
  const bool has_endpoints = std::ranges::any_of(
      rule.group.members, [&](const auto& each) { return held.facts.of(each).has_endpoints; });
  // While its Pods restart there is nothing to judge by, and a check that has begun goes on.
  const bool is_preferred = has_endpoints ? prefers_proxy(rule, held.facts)
                                          : held.pass_through.probed.contains(choices.port);
  return is_preferred ? port_need::preference : port_need::none;
}

} // namespace

bool port_choices::fits_oci() const {
  return on_oci != nullptr && on_oci->tls.size() == on_proxy.tls.size()
         && !on_proxy.admits_any_client
         && std::ranges::all_of(on_proxy.listeners,
                                [&](const auto& each) { return on_oci->has_listener(each); });
}

bool has_ranges_for_proxy(const port_plan& plan) {
  return std::ranges::any_of(plan.listeners, [](const served_listener& each) {
    const auto policies = policies_on_streams(each);
    return !each.spec->is_http() && !policies.empty() && !why_streams_are_closed(policies);
  });
}

port_need need_of(const port_choices& choices, const observed_usage& held, const names& naming) {
  if (!choices.fits_oci())
    return port_need::lack;
  return choices.on_proxy.listeners.front().spec->is_http()
             ? need_of_requests(*choices.on_oci)
             : need_of_streams(choices, held, naming);
}

} // namespace troupe::rules
