#include "actors/rules/place/ports.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/place/port_fronts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace troupe::rules {
namespace {

/// What it costs to keep a listener's hosts from the routes of a wider one.
constexpr std::size_t conditions_per_hostname = 2;

rejection unavailable(std::string why) {
  return {"PortUnavailable", std::move(why)};
}

port_plan first_on_port(const termination* ending) {
  if (ending == nullptr)
    return {.protocol = std::string{oci::http_protocol}};
  return {.is_secure = true,
          .protocol = ending->protocol,
          .versions = ending->versions.empty() ? usual_tls_versions : ending->versions,
          .client_authorities = ending->client_authorities};
}

/// What the listener would have to change to share the port.
std::optional<std::string> disagreement(const port_plan& plan, const termination* ending) {
  if (plan.is_secure != (ending != nullptr))
    return "protocol";
  if (ending == nullptr)
    return std::nullopt;
  if (ending->client_authorities != plan.client_authorities)
    return "client certificate validation";
  if (!ending->protocol.empty() && ending->protocol != plan.protocol)
    return "option " + protocol_option;
  if (!ending->versions.empty() && ending->versions != plan.versions)
    return fmt::format("TLS versions ({})", fmt::join(plan.versions, ", "));
  return std::nullopt;
}

/// A Gateway never takes a request that an older one's listener would get.
std::optional<rejection> conflict_with(const port_plan& plan, const served_listener& newcomer) {
  const auto& door = *newcomer.door;
  if (oci::carries_streams(plan.protocol) || door.protocol == "TLS")
    return stream_conflict(plan.listeners.front(), newcomer);
  for (const auto& [gateway, senior] : plan.listeners)
    if (gateway != newcomer.gateway && covers(senior->hostname, door.hostname))
      return rejection{"HostnameConflict",
                       fmt::format("port {} of the load balancer belongs to the older Gateway {}{}",
                                   door.port, to_string(gateway->intent->gateway_key()),
                                   senior->hostname.empty() ? "" : " for " + senior->hostname)};
  if (const auto what = disagreement(plan, newcomer.ending()))
    return rejection{"ProtocolConflict",
                     fmt::format("OCI needs the listeners on port {} to have the same {} as the "
                                 "first of them, which Gateway {} has",
                                 door.port, *what,
                                 to_string(plan.listeners.front().gateway->intent->gateway_key()))};
  return std::nullopt;
}

front_map fronts_on(int port, const front_map& all) {
  return {all.lower_bound({port}), all.lower_bound({port + 1})};
}

} // namespace

rejection stream_conflict(const served_listener& senior, const served_listener& newcomer) {
  const auto& door = *newcomer.door;
  const bool is_alike = senior.door->protocol == door.protocol;
  return {is_alike ? "HostnameConflict" : "ProtocolConflict",
          fmt::format("port {} of the load balancer belongs to an earlier listener of Gateway {}{}",
                      door.port, to_string(senior.gateway->intent->gateway_key()),
                      is_alike && door.protocol == "TLS" ? ", and OCI does not route by SNI" : "")};
}

std::optional<rejection> port_allocator::admit(const served_listener& newcomer) {
  const auto port = newcomer.door->port;
  const bool is_first = !ports_.contains(port);
  if (auto refusal = is_first ? why_not_port(port) : conflict_with(ports_.at(port), newcomer))
    return refusal;

  auto& plan = ports_.try_emplace(port, first_on_port(newcomer.ending())).first->second;
  if (is_first)
    plan.held = fronts_on(port, held_.fronts);
  const auto point = newcomer.door->point();
  const auto tls_before = plan.tls;
  plan.listeners.push_back(newcomer);
  const auto* const ending = newcomer.ending();
  auto refusal = ending == nullptr || present(point, *ending, ending->certificates.front())
                     ? why_not_last(port)
                     : rejection{"InvalidCertificateRef", "it has no certificate to present"};
  if (refusal && is_first) {
    ports_.erase(port);
  } else if (refusal) {
    plan.listeners.pop_back();
    plan.tls = tls_before;
  }
  return refusal;
}

std::optional<rejection> port_allocator::why_not_port(int port) const {
  if (const auto taken = held_.taken_ports.find(port); taken != held_.taken_ports.end())
    return unavailable(
        fmt::format("port {} is in use by the load balancer's listener {}", port, taken->second));
  if (!held_.fixed_sets.contains(naming_.default_set())
      && held_.fixed_sets.size() >= limits_.backend_sets)
    return unavailable(fmt::format(
        "the load balancer is at OCI's limit of {} backend sets, and a listener needs one",
        limits_.backend_sets));
  return std::nullopt;
}

/// Judges the port's newest listener, which has been added on trial.
std::optional<rejection> port_allocator::why_not_last(int port) const {
  const auto& plan = ports_.at(port);
  const auto held = held_.fronts.find({port, ""});
  const bool joins_grpc = plan.listeners.size() > 1 && held != held_.fronts.end()
                          && held->second.protocol == oci::grpc_protocol;
  const auto& suite =
      plan.is_secure ? plan.tls.at(plan.listeners.back().door->point()).cipher_suite : "";
  const bool needs_http2 =
      !oci::carries_streams(plan.protocol) && (!plan.protocol.empty() || joins_grpc);
  if (plan.is_secure && needs_http2 && !suits_http2(suite))
    return unavailable("OCI's HTTP2 and GRPC listeners need TLS 1.2 or later, and a cipher suite "
                       "whose name starts with oci-default-http2");
  auto limit = limit_passed(port);
  if (!has_room_for_ends(port))
    limit = fmt::format("{} conditions per routing policy", limits_.conditions_per_policy);
  if (limit)
    return unavailable("the load balancer is at OCI's limit of " + *limit);
  return std::nullopt;
}

/// Filters are placed later, but a front that is new must not take the room of those that they
/// have.
std::optional<std::string> port_allocator::limit_passed(int port) const {
  auto fronts = fronts_for(ports_, {});
  if (std::ranges::any_of(fronts, [&](const auto& each) {
        return each.first.port == port && !held_.fronts.contains(each.first);
      }))
    for (const auto& [point, held] : held_.fronts)
      if (held.rules.size() > 0)
        fronts.try_emplace(point);
  return limit_passed_by(fronts, held_, limits_);
}

/// A tenant's listener must not take the conditions of routes that are being served.
bool port_allocator::has_room_for_ends(int port) const {
  // The proxy tells listeners apart, and OCI's rules give way where it has to.
  if (held_.stage == fallback_stage::on)
    return true;
  const auto& listeners = ports_.at(port).listeners;
  if ((listeners.size() - 1) * conditions_per_hostname >= limits_.conditions_per_policy)
    return false;
  const auto policy = naming_.for_port(port);
  const bool is_tenant =
      listeners.back().door->set || listeners.back().gateway != listeners.front().gateway;
  if (!is_tenant || !held_.route_tests.contains(policy))
    return true;
  const auto ends = covered_hostnames(listeners);
  const auto held = held_.listener_ends.find(policy);
  const auto is_held = [&](const std::string& hostname) {
    return held != held_.listener_ends.end()
           && held->second.contains(print(to_condition(hostname, port, {})));
  };
  return std::ranges::all_of(ends, is_held)
         || held_.route_tests.at(policy) + (ends.size() * conditions_per_hostname)
                <= limits_.conditions_per_policy;
}

void port_allocator::add_further_certificates() {
  for (auto& [port, plan] : ports_) {
    std::map<listen_point, const listener*> owners;
    for (const auto& each : plan.listeners)
      owners[each.door->point()] = each.door;
    for (const auto& each : plan.listeners)
      if (plan.is_secure)
        add_further_certificates(each, owners);
  }
}

void port_allocator::add_further_certificates(
    const served_listener& served, const std::map<listen_point, const listener*>& owners) {
  const auto port = served.door->port;
  auto& plan = ports_.at(port);
  std::vector<std::pair<listen_point, const host_certificate*>> wishes;
  for (const auto& further : served.ending()->certificates | std::views::drop(1))
    for (auto& point : points_for(further, port))
      if (const auto* owner = most_specific(owners, point);
          owner != nullptr && *owner == served.door)
        wishes.emplace_back(std::move(point), &further);
  std::ranges::stable_partition(wishes,
                                [&](auto& each) { return held_.fronts.contains(each.first); });

  for (const auto& [point, further] : wishes) {
    if (plan.tls.contains(point) || !present(point, *served.ending(), *further))
      continue;
    if (const auto limit = limit_passed(port)) {
      plan.tls.erase(point);
      plan.shortfalls[served.door->point()] =
          fmt::format("{}, and perhaps other hosts, get the first certificate, since the load "
                      "balancer is at OCI's limit of {}",
                      point.hostname, *limit);
      return;
    }
  }
}

/// A Secret that is of no use tells no hostnames, so it keeps those that it has in OCI.
std::vector<listen_point> port_allocator::points_for(const host_certificate& further,
                                                     int port) const {
  if (further.keys)
    return {{port, further.hostname}};
  const auto stem =
      naming_.certificate_stem(further.secret_key, ports_.at(port).client_authorities);
  std::vector<listen_point> points;
  for (const auto& [point, held] : held_.fronts)
    if (held.tls && stem_of(held.tls->certificate_name) == stem)
      points.push_back(point);
  return points;
}

oci::by_name<oci::certificate> port_allocator::certificates() const {
  oci::by_name<oci::certificate> used;
  for (const auto& [port, plan] : ports_)
    for (const auto& [point, tls] : plan.tls)
      if (!tls.certificate_name.empty())
        used[tls.certificate_name] = bundles_.at(tls.certificate_name);
  return used;
}

/// Returns whether there is a certificate to present.
bool port_allocator::present(const listen_point& where, const termination& ending,
                             const host_certificate& offered) {
  auto& plan = ports_.at(where.port);
  oci::tls_settings tls{.certificate_id = offered.id,
                        .versions = plan.versions,
                        .cipher_suite = ending.cipher_suite.empty()
                                            ? usual_cipher_suite(plan.versions)
                                            : ending.cipher_suite,
                        .verify_depth = plan.client_authorities.empty() ? 0 : usual_verify_depth};
  if (offered.id.empty()) {
    const auto stem = naming_.certificate_stem(offered.secret_key, plan.client_authorities);
    const auto& keys = offered.keys;
    auto bundle = keys ? oci::certificate{certificate_name(stem, keys->chain), keys->chain,
                                          keys->private_key, plan.client_authorities}
                       : oci::certificate{held_certificate(stem)};
    if (bundle.name.empty() && ending.keeps_last_certificate
        && &offered == &ending.certificates.front())
      std::tie(bundle.name, tls.certificate_id) = last_certificate(where);
    if (bundle.name.empty() && tls.certificate_id.empty())
      return false;
    tls.certificate_name = bundle.name;
    if (!bundles_.contains(bundle.name) || keys)
      bundles_[tls.certificate_name] = std::move(bundle);
  }
  // Without one for every host, OCI would give the others to some listener with a hostname, rule
  // set and all.
  plan.tls.try_emplace({where.port, ""}, tls);
  plan.tls[where] = std::move(tls);
  return true;
}

/// The name or the id of what OCI presents there. Both are empty if it would check clients against
/// other authorities than are wanted, since a bundle holds those too.
std::pair<std::string, std::string>
port_allocator::last_certificate(const listen_point& where) const {
  const auto* const held = most_specific(held_.fronts, where);
  if (held == nullptr || !held->tls)
    return {};
  const auto& wanted = ports_.at(where.port).client_authorities;
  const auto found = held_.authorities.find(held->tls->certificate_name);
  if (!wanted.empty() && (found == held_.authorities.end() || found->second != wanted))
    return {};
  return {held->tls->certificate_name, held->tls->certificate_id};
}

/// Empty if OCI presents none from that Secret.
std::string port_allocator::held_certificate(const std::string& stem) const {
  for (const auto& [point, held] : held_.fronts)
    if (held.tls && stem_of(held.tls->certificate_name) == stem)
      return held.tls->certificate_name;
  return {};
}

} // namespace troupe::rules
