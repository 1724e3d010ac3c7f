#define CAF_SUITE streams
#include "test/unit/support/checks.hpp"

#include "actors/rules/resolve/attach.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/simulation.hpp"

namespace streams_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using progress = route_outcome::progress;

/// It is named after its protocol.
listener network_listener(const std::string& protocol, int port = 53) {
  return {.name = protocol,
          .port = port,
          .protocol = protocol,
          .tls = {.is_passthrough = protocol == "TLS"},
          .served_by = balancer::network};
}

route_report stream_route(const kind& type, const std::string& name,
                          const std::string& service_name, int second = 0) {
  auto rule = rule_to(service_name, {});
  rule.backends->members.front().target.is_udp = &type == &udp_route::type;
  auto route = report_of(name, {rule}, second);
  route.source.id.kind = type.name;
  route.meta.key = route_report::key_of(route.id());
  return route;
}

void supply(simulation& model, const std::string& service_name,
            const std::set<oci::backend>& by_tcp, const std::set<oci::backend>& by_udp) {
  service_report report;
  report.ready[port_key{80}] = by_tcp;
  report.ready[port_key{80, true}] = by_udp;
  model.supply.services[named(service_name).key] = share(report);
}

/// The Service `a` has one pod, and `b` two others.
simulation on_network(const gateway_intent& intent, const std::vector<route_report>& routes) {
  simulation model{.gateways = {serving(routes, intent)},
                   .ours = {rules::names{}.on(balancer::network)},
                   .limits = oci::network_limits};
  supply(model, "a", pods(1), pods(1));
  supply(model, "b", pods(2, 2), pods(2, 2));
  return model;
}

gateway_intent listening_for(const std::string& protocol) {
  return intent_of("edge", {network_listener(protocol)});
}

gateway_intent listening_for_both() {
  return intent_of("edge", {network_listener("TCP"), network_listener("UDP")});
}

const std::string port_53 = "troupe_port_53";

const oci::backend_set& set_in(const simulation& model) {
  return model.observed.backend_sets.at(port_53);
}

const oci::listener& listener_in(const simulation& model) {
  return model.observed.listeners.at(port_53);
}

rejection rejected(const simulation& model, const std::string& gateway_name,
                   const listener& listener) {
  return model.placed().rejected_listeners[named(gateway_name).key][listener.point()];
}

} // namespace

CAF_TEST(each kind of load balancer serves its own protocols) {
  const auto verdicts = [](balancer type) {
    strings reasons;
    for (const auto* protocol : {"HTTP", "TCP", "UDP", "TLS", "SCTP"}) {
      auto listener = network_listener(protocol);
      listener.served_by = type;
      reasons.push_back(rules::check_protocol(listener).value_or(rejection{}).reason);
    }
    return reasons;
  };
  const std::string other = "UnsupportedProtocol";
  CHECK_EQUAL(verdicts(balancer::network), strings{other, "", "", "", other});
  CHECK_EQUAL(verdicts(balancer::load_balancer),
              strings{"", other, other, "UnsupportedValue", other});
}

CAF_TEST(a port costs a set and then a listener) {
  auto model = on_network(listening_for("TCP"), {stream_route(tcp_route::type, "db", "a")});
  CHECK_EQUAL(model.settle(),
              strings{"create backend set " + port_53, "create listener " + port_53});
  CAF_CHECK(set_in(model).backends == pods(1));
  CHECK_EQUAL(set_in(model).policy, "FIVE_TUPLE");
  CAF_CHECK(outcome_of(model, "db").state == progress::serving);
}

CAF_TEST(the oldest route owns a listener and the next inherits it in one write) {
  const auto younger = stream_route(tls_route::type, "a-younger", "b", 2);
  auto model =
      on_network(listening_for("TLS"), {younger, stream_route(tls_route::type, "older", "a", 1)});
  model.settle();
  CAF_CHECK(set_in(model).backends == pods(1));
  CAF_CHECK(outcome_of(model, "a-younger").state == progress::suspended);
  CHECK_CONTAINS(outcome_of(model, "a-younger").detail, "older TLSRoute shop/older");
  CHECK_CONTAINS(outcome_of(model, "a-younger").detail, "SNI");
  model.gateways = {serving({younger}, listening_for("TLS"))};
  CHECK_EQUAL(model.settle(), strings{"update backend set " + port_53});
  CAF_CHECK(set_in(model).backends == pods(2, 2));
}

CAF_TEST(a broken owner keeps its listener so that its traffic reaches no other route) {
  auto broken = stream_route(tcp_route::type, "older", "a", 1);
  broken.rules.front().backends.reset();
  auto model =
      on_network(listening_for("TCP"), {broken, stream_route(tcp_route::type, "younger", "b", 2)});
  model.settle();
  CAF_CHECK(set_in(model).backends.empty());
  CAF_CHECK(outcome_of(model, "younger").state == progress::suspended);
}

CAF_TEST(TCP and UDP to the same backends share a listener) {
  auto model = on_network(listening_for_both(), {stream_route(tcp_route::type, "tcp", "a", 1),
                                                 stream_route(udp_route::type, "udp", "a", 2)});
  CHECK_EQUAL(model.settle().size(), 2U);
  CHECK_EQUAL(listener_in(model).protocol, "TCP_AND_UDP");
  CAF_CHECK(!set_in(model).fails_open);
  CAF_CHECK(outcome_of(model, "udp").state == progress::serving);
  supply(model, "a", pods(1), {{"10.0.0.1", 5353}});
  CHECK_EQUAL(model.settle(), strings{});
  CAF_CHECK(outcome_of(model, "tcp").state == progress::serving);
  CAF_CHECK(outcome_of(model, "udp").state == progress::suspended);
}

CAF_TEST(a shared set is checked on the port that its UDPRoute names) {
  auto younger = stream_route(udp_route::type, "udp", "a", 2);
  younger.rules.front().backends->health_check_port = 8081;
  auto model =
      on_network(listening_for_both(), {stream_route(tcp_route::type, "tcp", "a", 1), younger});
  model.settle();
  CHECK_EQUAL(set_in(model).health.port, 8081);
}

CAF_TEST(of TCP and UDP to different backends only the older is served) {
  auto model = on_network(listening_for_both(), {stream_route(tcp_route::type, "tcp", "a", 2),
                                                 stream_route(udp_route::type, "udp", "b", 1)});
  model.settle();
  CHECK_EQUAL(listener_in(model).protocol, "UDP");
  CAF_CHECK(set_in(model).backends == pods(2, 2));
  CHECK_CONTAINS(outcome_of(model, "tcp").detail, "older UDPRoute shop/udp");
}

CAF_TEST(a UDP set fails open unless it has a TCP port of its pods to check) {
  auto route = stream_route(udp_route::type, "dns", "a");
  auto model = on_network(listening_for("UDP"), {route});
  model.settle();
  CAF_CHECK(set_in(model).fails_open);
  CHECK_CONTAINS(outcome_of(model, "dns").unconfirmed.copy().value().message,
                 "no TCP port to check");
  route.rules.front().backends->health_check_port = 8081;
  model.gateways = {serving({route}, listening_for("UDP"))};
  model.settle();
  CAF_CHECK(!set_in(model).fails_open && set_in(model).health.port == 8081);
  model.supply.nodes = string_map{{"node", "10.1.0.1"}};
  model.settle();
  CAF_CHECK(set_in(model).fails_open && set_in(model).health.port == 0);
}

CAF_TEST(a port goes to the older Gateway and never from someone else) {
  const auto listener = network_listener("TCP");
  auto model = on_network(intent_of("edge", {listener}, 2), {});
  model.gateways.push_back(serving({}, intent_of("side", {listener}, 1)));
  CHECK_CONTAINS(rejected(model, "edge", listener).message, "Gateway shop/side");
  CHECK_EQUAL(rejected(model, "side", listener).reason, "");
  model.observed = foreign_listener(53);
  CHECK_CONTAINS(rejected(model, "side", listener).message, "listener legacy");
  CHECK_EQUAL(model.settle(), strings{});
}

CAF_TEST(a limit counts ports and refuses the last listener) {
  const auto last = network_listener("TLS", 443);
  auto intent = listening_for_both();
  intent.listeners.push_back(last);
  for (const auto limit : {&oci::limits::listeners, &oci::limits::backend_sets}) {
    auto model = on_network(intent, {});
    model.observed = foreign_listener(22);
    model.limits.*limit = 2;
    model.settle();
    CHECK_EQUAL(listener_in(model).protocol, "TCP_AND_UDP");
    CHECK_CONTAINS(rejected(model, "edge", last).message, "limit of 2");
  }
}

CAF_TEST(one set stays within its own limit and the route says so) {
  auto model = on_network(listening_for("TCP"), {stream_route(tcp_route::type, "db", "a")});
  supply(model, "a", pods(600), {});
  model.settle();
  CHECK_EQUAL(set_in(model).backends.size(), 512U);
  CHECK_CONTAINS(outcome_of(model, "db").detail, "limit of 512 backends");
}

CAF_TEST(a load balancer ends TLS on a TCP listener that has no policy) {
  auto listener = https_listener("tls");
  auto intent = intent_of("edge", {listener});
  intent.listeners.front().protocol = "TLS";
  intent.terminations.at(listener.point()).protocol = oci::tcp_protocol;
  simulation model{.gateways = {serving({stream_route(tls_route::type, "db", "a")}, intent)},
                   .ready = {{"a", pods(1)}}};
  model.settle();
  const auto& made = model.observed.listeners.at("troupe_http_443");
  CAF_CHECK(made.protocol == "TCP" && made.tls && model.observed.policies.empty());
  CAF_CHECK(model.observed.backend_sets.at(made.default_backend_set).backends == pods(1));

  CAF_MESSAGE("it keeps a PROXY header that was turned on by hand");
  model.observed.listeners.at("troupe_http_443").proxy_protocol = 2;
  CHECK_EQUAL(model.settle(), strings{});
}

CAF_TEST(TCP and UDP each have an idle timeout and the default counts as none) {
  auto intent = listening_for_both();
  intent.traffic.idle_timeouts = std::map<std::string, int>{{"TCP", 900}, {"UDP", 120}};
  CAF_CHECK(on_network(intent, {}).wanted().listeners.at(port_53).idle
            == oci::idle_timeouts{900, 0});
  intent.traffic.idle_timeouts = std::map<std::string, int>{{"UDP", 300}};
  CAF_CHECK(on_network(intent, {}).wanted().listeners.at(port_53).idle
            == oci::idle_timeouts{0, 300});
}

CAF_TEST(a network load balancer takes from a BackendPolicy only what it can do) {
  auto model = on_network(listening_for("UDP"), {stream_route(udp_route::type, "dns", "a")});
  const auto remark_under = [&](const backend_tuning& tuning) {
    auto& report = model.supply.services.at(named("a").key);
    auto changed = *report;
    changed.tuning[port_key{80, true}] = tuning;
    report = share(changed);
    model.settle();
    return outcome_of(model, "dns").detail;
  };
  CHECK_CONTAINS(remark_under({.health = oci::health_check{}}), "names no TCP port");
  CHECK_CONTAINS(remark_under({.algorithm = "LEAST_CONNECTIONS"}), "only hashes");
  CHECK_CONTAINS(remark_under({.cookie = oci::cookie_persistence{"id"}}), "does not read HTTP");
  CAF_CHECK(set_in(model).fails_open && set_in(model).policy == "FIVE_TUPLE"
            && !set_in(model).cookie);
  CHECK_EQUAL(
      remark_under(
          {oci::health_check{.protocol = "HTTP", .port = 8081, .is_plaintext = true}, "IP_HASH"}),
      "");
  CAF_CHECK(set_in(model).health == oci::health_check{"HTTP", 8081});
  CAF_CHECK(!set_in(model).fails_open && set_in(model).policy == "TWO_TUPLE");
}

} // namespace streams_suite
