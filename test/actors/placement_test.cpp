// Where a rule is served, what status says of its backends, and what the proxy believes.

#define CAF_SUITE placement

#include "actors/rules/core/digest.hpp"
#include "messages/kinds/pod.hpp"
#include "messages/proxy/listener_header.hpp"
#include "test/actors/watched_shop.hpp"
#include "test/unit/support/checks.hpp"

namespace placement_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

namespace {

const std::string proxied = "oke-gateway-api.jenyay.io/Proxied";

} // namespace

CAF_TEST_FIXTURE_SCOPE(placement_tests, watched_shop)

// -- Rollouts -------------------------------------------------------------------------------------

CAF_TEST(an ordinary Deployment rolls through the proxy with no write to OCI) {
  go_live();
  CHECK_CONTAINS(route_condition("cart", proxied).message, readiness_gate + ", and a preStop hook");
  watch();
  roll(cart, deployment::ordinary);
  CHECK_EQUAL(first_failure, "");
  CHECK_EQUAL(wire.writes_to("oci", mark), strings{});
  CHECK_EQUAL(risk().type, "");
}

CAF_TEST(a rule moves once when its Pods gain protection and once when they lose it) {
  go_live();
  watch();
  for (const auto& spec : {deployment::protected_pods, deployment::protected_pods,
                           deployment::ordinary, deployment::ordinary}) {
    roll(cart, spec);
    CHECK_EQUAL(is_direct(), spec.is_gated);
    CHECK_EQUAL(route_condition("cart", proxied).type.empty(), spec.is_gated);
  }
  CHECK_EQUAL(moves, 2);
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(a gate alone or a short hook is no protection) {
  go_live();
  watch();
  for (const deployment::pod_template spec :
       {deployment::pod_template{true, 0s}, {true, 10s}, {false, 60s}})
    roll(cart, spec);
  CHECK_EQUAL(moves, 0);
}

CAF_TEST(without the proxy status and an Event say that rollouts fail) {
  configure([](traffic_settings& traffic) { traffic.uses_fallback = false; });
  go_live();
  CHECK_CONTAINS(risk().message, "the fallback proxy is not on");
  CAF_CHECK(has_event("RolloutsFailRequests"));
  CAF_CHECK(plan().tables.empty());
  watch();
  roll(cart, deployment::protected_pods);
  CHECK_CONTAINS(first_failure, "which has gone");
  CHECK_EQUAL(risk().type, "");
}

CAF_TEST(a BackendPolicy beats the config) {
  place("Direct");
  go_live();
  CAF_CHECK(is_direct());
  CHECK_CONTAINS(risk().message, "its placement is Direct");
  watch();
  backend_policy policy;
  policy.meta.key = key("cart");
  policy.targets = {{key("cart")}};
  policy.placement = placement_mode::proxy;
  kubernetes.create(policy);
  run_for(5min);
  CHECK_CONTAINS(route_condition("cart", proxied).message, "its placement is Proxy");
  CHECK_EQUAL(moves, 1);
  CHECK_EQUAL(first_failure, "");
}

// -- Health ---------------------------------------------------------------------------------------

CAF_TEST(a route whose backends fail every check is never Programmed) {
  report("cart", "CRITICAL");
  proxy.reaches = [](const auto&) { return false; };
  after_each_step = [this] { CAF_REQUIRE(programmed().status != truth::yes); };
  start();
  for (const auto* mode : {"Auto", "Direct", "Proxy"}) {
    place(mode);
    run_for(10min);
    id = load_balancer_of("web");
    CHECK_EQUAL(programmed().reason, "BackendsUnhealthy");
    CHECK_EQUAL(gauge(), 0);
  }
  CAF_CHECK(has_event("BackendsUnhealthy"));
  after_each_step = [] {};
  proxy.reaches = [](const auto&) { return true; };
  CAF_CHECK(run_until_programmed("cart"));
  CHECK_EQUAL(gauge(), 1);
}

CAF_TEST(backends that fail later are noticed within the drift interval) {
  place("Direct");
  go_live();
  const auto questions = wire.count("summarise health");
  run_for(10min);
  CAF_CHECK_LESS_OR_EQUAL(wire.count("summarise health") - questions, 10);
  report("cart", "CRITICAL");
  run_for(drift_interval + 1s);
  CHECK_EQUAL(programmed().reason, "BackendsUnhealthy");
}

CAF_TEST(a short gap in the health that OCI reports moves no rule off the proxy) {
  go_live();
  watch();
  report("proxy", "UNKNOWN");
  run_for(4min);
  CHECK_EQUAL(wire.writes_to("oci", mark), strings{});
}

CAF_TEST(a route does not wait for ever for health that OCI will not give) {
  place("Direct");
  wire.disturb("summarise health", refused(fault::denied), 1000);
  go_live();
  CAF_CHECK(programmed().status == truth::yes);
  CHECK_CONTAINS(programmed().message, "does not report the health");
}

// -- The proxy's own changes ----------------------------------------------------------------------

CAF_TEST(a rollout of the proxy waits for OCI) {
  go_live();
  watch();
  oci.dooms = [](const auto*) { return true; };
  proxy_pods.roll(deployment::protected_pods);
  run_for(30min);
  CAF_CHECK(proxy_pods.is_alive("proxy.0") && proxy_pods.is_alive("proxy.1"));
  oci.dooms = [](const auto*) { return false; };
  oci.write_time = 2min;
  CAF_CHECK(run_until([this] { return !proxy_pods.is_rolling(); }, 1h));
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(a Secret that is lost while no replica runs fails no request) {
  go_live();
  watch();
  kill(*leader());
  kubernetes.remove(secret::type, fake_proxy::key);
  start();
  run_for(3h);
  CHECK_EQUAL(first_failure, "");
  const auto& certificates = oci.at(id).config.certificates;
  CAF_REQUIRE_EQUAL(certificates.size(), 1U);
  CHECK_EQUAL(certificates.begin()->second.authorities,
              kubernetes.find<secret>(fake_proxy::key)->authorities.pem);
}

CAF_TEST(a restart while OCI is down changes nothing in the cluster) {
  go_live();
  watch();
  wire.decide = [](const call& sent) {
    return sent.server == "oci" ? refused(fault::unavailable) : fate{};
  };
  const auto listeners = kubernetes.find<gateway>(key("web"))->status.listeners;
  const auto grants = kubernetes.find<config_map>(fake_proxy::key)->grants;
  restart();
  run_for(30min);
  CAF_CHECK(kubernetes.find<gateway>(key("web"))->status.listeners == listeners);
  CAF_CHECK(kubernetes.find<config_map>(fake_proxy::key)->grants == grants);
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(a restore and a lost ConfigMap fail no request) {
  go_live();
  watch();
  restore_gateway("web", false);
  run_for(5min);
  kubernetes.remove(config_map::type, fake_proxy::key);
  run_for(5min);
  CAF_CHECK(kubernetes.find<config_map>(fake_proxy::key)
                ->grants.value()
                .at(id)
                .gateways.contains(kubernetes.find<gateway>(key("web"))->meta.uid));
  CHECK_EQUAL(first_failure, "");
}

// -- What the proxy believes ----------------------------------------------------------------------

CAF_TEST(the proxy believes only a secret mark from the subnet) {
  go_live();
  const auto& table = *plan().tables.at(id);
  CAF_CHECK(table.sources == std::set{fake_cloud::subnet_block});
  CAF_CHECK(table.ports.at(80).marks == std::set{rules::digest_of_mark(held_mark())});
  CHECK_EQUAL(held_mark().size(), (id + ":80:").size() + 26);
}

CAF_TEST(a mark of format 1 is replaced only once every pod believes the new one) {
  go_live();
  const auto old_mark = rules::format_1_mark(id, 80);
  const auto lagging = proxy.engines.begin()->second;
  lagging->refuses = true;
  oci.tamper(id, [&](oci::load_balancer& state) {
    state.config.rule_sets.at(listener_name).rules.header_edits = {
        {header_edit::side::request, listener_header, old_mark}};
  });
  restart();
  run_for(10min);
  CHECK_EQUAL(held_mark(), old_mark);
  lagging->refuses = false;
  run_for(10min);
  CAF_CHECK_NOT_EQUAL(held_mark(), old_mark);
  CHECK_EQUAL(plan().tables.at(id)->ports.at(80).marks.size(), 1U);
}

CAF_TEST(the proxy stays off while the subnets cannot be read) {
  wire.disturb("read subnet", refused(fault::not_found), 20);
  go_live();
  CAF_CHECK(is_direct() && plan().tables.at(id)->ports.empty());
  watch();
  run_for(20min);
  CAF_CHECK(!is_direct());
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(a forged annotation puts no route in the table of another Gateway) {
  go_live();
  kill(*leader());
  add_gateway("intruder", {}, 80);
  add_route("stolen", "intruder", "cart");
  const auto victim = kubernetes.find<gateway>(key("web"));
  kubernetes.touch<gateway>(key("intruder"), [&](gateway& changed) {
    changed.record = victim->record;
    changed.status = victim->status;
    changed.meta.created_at = "1970-01-01T00:00:00Z";
  });
  run_for(1min);
  CHECK_EQUAL(failure_message(), "");
  CHECK_CONTAINS(proxy.failure_in(id, "stolen"), "has no such route");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace placement_suite
