#include "actors/rules/place/ports.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/place/pass_through.hpp"
#include "actors/rules/place/port_listeners.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace troupe::rules {
namespace {

/// What it costs to keep so many listeners' hosts from the routes of a wider one.
oci::policy_size size_of_ends(std::size_t count) {
  return {2 * static_cast<std::ptrdiff_t>(count), static_cast<std::ptrdiff_t>(count)};
}

rejection unavailable(std::string why) {
  return {"PortUnavailable", std::move(why)};
}

port_plan first_on_port(const served_listener& first) {
  const auto* const tls_termination = first.tls_termination();
  if (tls_termination == nullptr)
    return {.protocol =
                std::string{first.spec->is_http() ? oci::http_protocol : oci::tcp_protocol}};
  return {.is_secure = true,
          .protocol = tls_termination->protocol,
          .versions =
              tls_termination->versions.empty() ? default_tls_versions : tls_termination->versions};
}

/// What the listener asks of its clients' certificates.
std::pair<std::string_view, bool> validation_of(const served_listener& served) {
  const auto* const tls = served.tls_termination();
  return {tls != nullptr ? std::string_view{tls->client_authorities} : "",
          served.admits_any_client()};
}

/// What the listener would have to change to share the port.
std::optional<std::string> disagreement(const port_plan& plan, const served_listener& newcomer) {
  const auto& spec = *newcomer.spec;
  const auto& first = *plan.listeners.front().spec;
  if (first.protocol != spec.protocol && !(first.has_sni() && spec.has_sni()))
    return "protocol";
  const auto alike = std::ranges::find(plan.listeners, spec.protocol,
                                       [](const auto& each) { return each.spec->protocol; });
  if (alike != plan.listeners.end() && validation_of(*alike) != validation_of(newcomer))
    return "client certificate validation";
  const auto* const tls_termination = newcomer.tls_termination();
  if (tls_termination == nullptr || plan.is_passed)
    return std::nullopt;
  if (!tls_termination->protocol.empty() && tls_termination->protocol != plan.protocol)
    return "option " + protocol_option;
  if (!tls_termination->versions.empty() && tls_termination->versions != plan.versions)
    return fmt::format("TLS versions ({})", fmt::join(plan.versions, ", "));
  return std::nullopt;
}

rejection stream_conflict(const served_listener& older, const served_listener& newcomer) {
  const auto& listener = *newcomer.spec;
  const bool is_alike = older.spec->protocol == listener.protocol;
  return {
      is_alike ? "HostnameConflict" : "ProtocolConflict",
      fmt::format("port {} of the load balancer belongs to an earlier listener of Gateway {}{}",
                  listener.port, to_string(older.gateway->intent->gateway_key()),
                  is_alike && listener.protocol == "TLS" ? ", and OCI does not route by SNI" : "")};
}

/// A port's TCP and its UDP do not stand in each other's way.
std::optional<rejection> conflict_on_network(const port_plan& plan,
                                             const served_listener& newcomer) {
  for (const auto& older : plan.listeners)
    if (older.spec->point().is_udp == newcomer.spec->point().is_udp)
      return stream_conflict(older, newcomer);
  return std::nullopt;
}

/// A Gateway never takes a request that an older one's listener would get.
std::optional<rejection> conflict_with(const port_plan& plan, const served_listener& newcomer) {
  const auto& listener = *newcomer.spec;
  const auto& first = *plan.listeners.front().spec;
  const bool is_told_apart = plan.is_passed && first.has_sni() && listener.has_sni();
  if (!is_told_apart && !(first.is_http() && listener.is_http()))
    return stream_conflict(plan.listeners.front(), newcomer);
  for (const auto& [gateway, older, owner] : plan.listeners)
    if (gateway != newcomer.gateway && covers(older->hostname, listener.hostname))
      return rejection{"HostnameConflict",
                       fmt::format("port {} of the load balancer belongs to the older Gateway {}{}",
                                   listener.port, to_string(gateway->intent->gateway_key()),
                                   older->hostname.empty() ? "" : " for " + older->hostname)};
  if (const auto what = disagreement(plan, newcomer))
    return rejection{"ProtocolConflict",
                     fmt::format("OCI needs the listeners on port {} to have the same {} as the "
                                 "first of them, which Gateway {} has",
                                 listener.port, *what,
                                 to_string(plan.listeners.front().gateway->intent->gateway_key()))};
  return std::nullopt;
}

std::optional<rejection> why_no_room_on_network(std::size_t ports, const observed_usage& held,
                                                const oci::limits& limits) {
  const auto at_limit = [](std::size_t most, const char* what) {
    return unavailable(fmt::format("the load balancer is at OCI's limit of {} {}", most, what));
  };
  if (held.fixed_listeners + ports >= limits.listeners)
    return at_limit(limits.listeners, "listeners");
  if (held.fixed_sets.size() + ports >= limits.backend_sets)
    return at_limit(limits.backend_sets, "backend sets, and each listener needs one");
  return std::nullopt;
}

oci_listener_map oci_listeners_on(int port, const oci_listener_map& all) {
  return {all.lower_bound({port}), all.lower_bound({port + 1})};
}

} // namespace

port_allocator::port_allocator(const std::vector<served_listener>& all, const observed_usage& held,
                               const names& naming, const oci::limits& limits, std::set<int> passed)
    : held_(held), naming_(naming), limits_(limits), passed_(std::move(passed)) {
  for (const auto& each : all) {
    owners_[each.spec->port].insert(each.owner().first);
    if (held.oci_listeners.contains({each.spec->port}))
      waiting_.emplace(each.spec->point(), each);
  }
}

std::optional<rejection> port_allocator::admit(const served_listener& newcomer) {
  waiting_.erase(newcomer.spec->point());
  if (auto rejected = why_not_join(newcomer))
    return rejected;
  const auto port = newcomer.spec->port;
  const bool is_first = !ports_.contains(port);
  const auto checks_before =
      is_first ? std::pair{std::string{}, false}
               : std::pair{ports_.at(port).client_authorities, ports_.at(port).admits_any_client};
  add_listener(newcomer);
  auto& plan = ports_.at(port);
  // Only OCI's limits can refuse a certificate that has been added, and a port that is passed
  // through may have thousands.
  const auto tls_before = plan.is_passed ? decltype(plan.tls){} : plan.tls;
  const auto* const tls_termination = newcomer.tls_termination();
  auto rejected = tls_termination == nullptr
                          || present(newcomer.spec->point(), *tls_termination,
                                     tls_termination->certificates.front())
                      ? why_not_last(port)
                      : rejection{"InvalidCertificateRef", "it has no certificate to present"};
  if (rejected && is_first) {
    ports_.erase(port);
  } else if (rejected) {
    plan.listeners.pop_back();
    std::tie(plan.client_authorities, plan.admits_any_client) = checks_before;
    if (!plan.is_passed)
      plan.tls = tls_before;
  }
  return rejected;
}

std::optional<rejection> port_allocator::why_not_join(const served_listener& newcomer) const {
  const auto& spec = *newcomer.spec;
  const auto* const plan = find_or_null(ports_, spec.port);
  const bool is_passed = passed_.contains(spec.port);
  const bool is_network = naming_.is_for_network();
  if (is_passed && spec.point().is_udp)
    return unavailable("its port is passed through to the fallback proxy, and OCI has one listener "
                       "for a port's TCP and UDP");
  if (!is_passed && is_network && (spec.is_http() || newcomer.tls_termination() != nullptr))
    return unavailable("a network load balancer ends neither HTTP nor TLS");
  const bool is_tenant =
      plan != nullptr ? plan->is_tenant(newcomer) : spec.set && owners_.at(spec.port).size() > 1;
  // A tenant's listener must not send the port back to OCI, or keep it there, which would interrupt
  // the others.
  const auto& facts = held_.pass_through;
  const bool is_for_proxy =
      facts.active.contains(spec.port) ? is_passed : facts.granted.contains(spec.port);
  const bool must_stay = is_network ? is_passed : is_tenant && is_for_proxy;
  if (const auto why = must_stay ? why_only_oci_can_end(newcomer) : std::nullopt)
    return rejection{"UnsupportedValue",
                     "its port is passed through to the fallback proxy, and " + *why};
  if (plan == nullptr)
    return why_not_port(spec.port);
  return is_network && !is_passed ? conflict_on_network(*plan, newcomer)
                                  : conflict_with(*plan, newcomer);
}

void port_allocator::add_listener(const served_listener& newcomer) {
  const auto port = newcomer.spec->port;
  const auto [found, is_first] = ports_.try_emplace(port, first_on_port(newcomer));
  auto& plan = found->second;
  if (is_first) {
    plan.is_passed = passed_.contains(port);
    plan.held = oci_listeners_on(port, held_.oci_listeners);
  }
  plan.listeners.push_back(newcomer);
  const auto* const tls = newcomer.tls_termination();
  if (tls == nullptr || tls->client_authorities.empty())
    return;
  // OCI cannot ask without demanding, so until the port is passed through it goes on as it was.
  const auto& shown = find_or_empty(plan.held, {port}).tls;
  plan.admits_any_client = tls->admits_any_client;
  if (plan.is_passed || !tls->admits_any_client || (shown && shown->verify_depth > 0))
    plan.client_authorities = tls->client_authorities;
}

std::optional<rejection> port_allocator::why_not_port(int port) const {
  if (const auto taken = held_.taken_ports.find(port); taken != held_.taken_ports.end())
    return unavailable(
        fmt::format("port {} is in use by the load balancer's listener {}", port, taken->second));
  if (naming_.is_for_network())
    return why_no_room_on_network(ports_.size(), held_, limits_);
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
  if (naming_.is_for_network() || (plan.is_passed && plan.listeners.size() > 1))
    return std::nullopt;
  const bool joins_grpc = plan.listeners.size() > 1 && held_.carries_grpc(port);
  const auto& suite =
      plan.is_secure ? plan.tls.at(plan.listeners.back().spec->point()).cipher_suite : "";
  const bool needs_http2 = !plan.is_passed && !oci::carries_streams(plan.protocol)
                           && (!plan.protocol.empty() || joins_grpc);
  if (plan.is_secure && needs_http2 && !suits_http2(suite))
    return unavailable("OCI's HTTP2 and GRPC listeners need TLS 1.2 or later, and a cipher suite "
                       "whose name starts with oci-default-http2");
  auto limit = limit_passed(port);
  if (const auto size = size_with_ends(port); !size.fits(limits_))
    limit = size.limit_passed(limits_) + " per routing policy";
  if (limit)
    return unavailable("the load balancer is at OCI's limit of " + *limit);
  return std::nullopt;
}

/// An OCI listener that is new must not take the room of those that serve now, whether for a later
/// listener or for filters, which are placed afterwards.
std::optional<std::string> port_allocator::limit_passed(int port) const {
  auto oci_listeners = oci_listeners_for(ports_, {});
  if (std::ranges::none_of(oci_listeners, [&](const auto& each) {
        return each.first.port == port && !held_.oci_listeners.contains(each.first);
      }))
    return limit_passed_by(oci_listeners, held_, limits_);
  for (const auto& [point, held] : held_.oci_listeners)
    if (held.rules.size() > 0)
      oci_listeners.try_emplace(point);
  for (const auto& [point, live] : waiting_) {
    oci_listeners.try_emplace({point.port});
    if (needs_own_listener_to_go_on(live))
      oci_listeners.try_emplace(point);
  }
  return limit_passed_by(oci_listeners, held_, limits_);
}

/// Whether it has one in OCI, or has been served with a default certificate that a newcomer has
/// replaced.
bool port_allocator::needs_own_listener_to_go_on(const served_listener& live) const {
  const auto point = live.spec->point();
  const auto* const wanted = live.tls_termination();
  if (wanted == nullptr || passed_.contains(point.port)
      || held_.pass_through.active.contains(point.port))
    return false;
  if (held_.oci_listeners.contains(point))
    return true;
  const auto* const plan = find_or_null(ports_, point.port);
  const auto& shown = held_.oci_listeners.at({point.port}).tls;
  if (plan == nullptr || !plan->tls.contains({point.port}) || !shown)
    return false;
  const auto& own = wanted->certificates.front();
  const bool is_shown =
      own.id.empty() ? stem_of(shown->certificate_name)
                           == naming_.certificate_stem(own.secret_key, plan->client_authorities)
                     : own.id == shown->certificate_id;
  return is_shown && source_of(plan->tls.at({point.port})) != source_of(*shown);
}

/// A tenant's listener must not take the conditions of routes that are being served.
oci::policy_size port_allocator::size_with_ends(int port) const {
  // The proxy tells listeners apart, and OCI's rules give way where it has to.
  if (held_.stage == fallback_stage::on)
    return {};
  const auto& listeners = ports_.at(port).listeners;
  const auto with_one_rule = size_of_ends(listeners.size() - 1) + oci::policy_size{1, 1};
  const auto policy = naming_.for_port(port);
  const bool is_tenant = ports_.at(port).is_tenant(listeners.back());
  if (!with_one_rule.fits(limits_) || !is_tenant || !held_.route_sizes.contains(policy))
    return with_one_rule;
  const auto ends = covered_hostnames(listeners);
  const auto is_held = [&](const std::string& hostname) {
    return find_or_empty(held_.listener_ends, policy)
        .contains(print(to_condition(hostname, port, {})));
  };
  return std::ranges::all_of(ends, is_held)
             ? with_one_rule
             : held_.route_sizes.at(policy) + size_of_ends(ends.size());
}

void port_allocator::add_further_certificates() {
  for (auto& [port, plan] : ports_) {
    std::map<listen_point, const listener*> owners;
    for (const auto& each : plan.listeners)
      owners[each.spec->point()] = each.spec;
    for (const auto& each : plan.listeners)
      if (each.tls_termination() != nullptr)
        add_further_certificates(each, owners);
  }
}

void port_allocator::add_further_certificates(
    const served_listener& served, const std::map<listen_point, const listener*>& owners) {
  const auto port = served.spec->port;
  auto& plan = ports_.at(port);
  std::vector<std::pair<listen_point, const host_certificate*>> asked_for;
  for (const auto& further : served.tls_termination()->certificates | std::views::drop(1))
    for (auto& point : points_for(further, port))
      if (const auto* owner = most_specific(owners, point);
          owner != nullptr && *owner == served.spec)
        asked_for.emplace_back(std::move(point), &further);
  std::ranges::stable_partition(
      asked_for, [&](auto& each) { return held_.oci_listeners.contains(each.first); });

  for (const auto& [point, further] : asked_for) {
    if (plan.tls.contains(point) || !present(point, *served.tls_termination(), *further))
      continue;
    if (const auto limit = plan.is_passed ? std::nullopt : limit_passed(port)) {
      plan.tls.erase(point);
      plan.warnings[served.spec->point()] =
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
  for (const auto& [point, held] : held_.oci_listeners)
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
bool port_allocator::present(const listen_point& where, const termination& tls_termination,
                             const host_certificate& offered) {
  auto& plan = ports_.at(where.port);
  oci::tls_settings tls{.certificate_id = offered.id,
                        .versions = plan.versions,
                        .cipher_suite = tls_termination.cipher_suite.empty()
                                            ? default_cipher_suite(plan.versions)
                                            : tls_termination.cipher_suite,
                        .verify_depth = plan.client_authorities.empty() ? 0 : default_verify_depth};
  if (offered.id.empty()) {
    const auto stem = naming_.certificate_stem(offered.secret_key, plan.client_authorities);
    const auto& keys = offered.keys;
    auto bundle = keys ? oci::certificate{certificate_name(stem, keys->chain), keys->chain,
                                          keys->private_key, plan.client_authorities}
                       : oci::certificate{held_certificate(stem)};
    if (bundle.name.empty() && tls_termination.keeps_last_certificate
        && &offered == &tls_termination.certificates.front())
      std::tie(bundle.name, tls.certificate_id) = last_certificate(where);
    if (bundle.name.empty() && tls.certificate_id.empty())
      return false;
    // OCI has none of a port that is passed through, so it may need this one whole.
    if (const auto* kept = find_or_null(held_.pass_through.keys, bundle.name);
        !keys && kept != nullptr)
      bundle = {bundle.name, kept->chain, kept->private_key, plan.client_authorities};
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
  const auto* const held = most_specific(held_.oci_listeners, where);
  if (held == nullptr || !held->tls)
    return {};
  const auto& wanted = ports_.at(where.port).client_authorities;
  if (!wanted.empty() && !passed_.contains(where.port)
      && find_or_empty(held_.authorities, held->tls->certificate_name) != wanted)
    return {};
  return {held->tls->certificate_name, held->tls->certificate_id};
}

/// The name of the certificate that OCI presents from that Secret, or empty.
std::string port_allocator::held_certificate(const std::string& stem) const {
  for (const auto& [point, held] : held_.oci_listeners)
    if (held.tls && stem_of(held.tls->certificate_name) == stem)
      return held.tls->certificate_name;
  return {};
}

} // namespace troupe::rules
