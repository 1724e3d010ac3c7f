#define CAF_SUITE gateway
#include "test/support/testing.hpp"

#include "messages/kinds/endpoint_slice.hpp"
#include "test/actors/new_shop.hpp"

namespace gateway_suite {

using namespace troupe;
using namespace troupe::test;

CAF_TEST_FIXTURE_SCOPE(gateway_tests, new_shop)

CAF_TEST(it is guarded and accepted before anything is created) {
  run_until_created();
  const auto subject = kubernetes.find<gateway>(key("web"));
  CAF_CHECK_EQUAL(subject->meta.finalizers.size(), 1U);
  CAF_CHECK(subject->record->creation.is_open);
  CAF_CHECK(gateway_condition("web", "Accepted").status == truth::yes);
  CAF_CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "Pending");

  go_live();
  run_for(1s);
  const auto status = kubernetes.find<gateway>(key("web"))->status;
  CAF_CHECK_EQUAL(status.addresses, oci.at(load_balancer_of("web")).addresses);
  CAF_CHECK_EQUAL(status.listeners.at(0).attached_routes, 1);
  CAF_CHECK(gateway_condition("web", "Programmed").status == truth::yes);
}

CAF_TEST(labels for infrastructure go on a Service that resolves to the address) {
  const auto label = [this](const std::string& team) {
    kubernetes.edit<gateway>(
        key("web"), [&](gateway& changed) { changed.infrastructure_labels = {{"team", team}}; });
    run_for(1min);
    return kubernetes.find<service>(key("web-gateway"))->meta.made_from;
  };
  go_live();
  CAF_CHECK(!kubernetes.find<service>(key("web-gateway")));
  const auto first = label("red");
  CAF_CHECK(label("blue") != first);
  CAF_CHECK(kubernetes.find<endpoint_slice>(key("web-gateway"))->endpoints.at(0).address
            == kubernetes.find<gateway>(key("web"))->status.addresses.at(0));

  kubernetes.remove(service::type, key("web-gateway"));
  run_for(1min);
  CAF_CHECK(kubernetes.find<service>(key("web-gateway")) != nullptr);
  const auto writes = wire.count("store ");
  terminate(*leader());
  start();
  run_for(5min);
  CAF_CHECK_EQUAL(wire.count("store "), writes);
}

CAF_TEST(a Service of that name that someone else made is left alone) {
  add_service("web-gateway");
  kubernetes.edit<gateway>(
      key("web"), [](gateway& changed) { changed.infrastructure_labels = {{"team", "red"}}; });
  go_live();
  CAF_CHECK_EQUAL(wire.count("store "), 0);
  CAF_CHECK(contains(kubernetes.events,
                     "ServiceNotMade: Service shop/web-gateway is not Troupe's, so it does not get "
                     "the labels and annotations of spec.infrastructure"));
}

CAF_TEST(a lost reply to the creation makes no second one though the list lags) {
  oci.list_lag = 4s;
  wire.disturb("create load balancer", {.loses_reply = true});
  go_live();
  CAF_CHECK_EQUAL(wire.count("create load balancer"), 2);
  CAF_CHECK_EQUAL(oci.live().size(), 1U);
}

CAF_TEST(killing the leader just after the creation and failing the next reads leaves one) {
  run_until_created();
  kill(*leader());
  wire.disturb("list load balancers", refused(fault::unavailable), 3);
  start();
  go_live();
  CAF_CHECK_EQUAL(wire.count("create load balancer"), 1);
}

CAF_TEST(a Gateway deleted while its creation is unanswered leaks nothing) {
  oci.list_lag = 4s;
  wire.disturb("create load balancer", {.loses_reply = true});
  run_until_created();
  CAF_CHECK(delete_gateway());
  CAF_CHECK(oci.live().empty());
}

CAF_TEST(a creation that ends in FAILED is cleaned up and tried three times until an edit) {
  oci.dooms = [](const oci::write* change) { return change == nullptr; };
  run_for(1h);
  kill(*leader());
  start();
  run_for(1h);
  CAF_CHECK_EQUAL(wire.count("create load balancer"), 3);
  CAF_CHECK(oci.live().empty());
  CAF_CHECK_NOT_EQUAL(gateway_condition("web", "Programmed").message.find("BAD_INPUT: doomed"),
                      std::string::npos);

  oci.dooms = [](const oci::write*) { return false; };
  configure([](gateway_settings& settings) { settings.is_private = true; });
  go_live();
}

CAF_TEST(its own status writes do not hurry the retries of a refused creation) {
  int refusals = 0;
  wire.decide = [&](const call& sent) {
    return sent.mentions("create load balancer")
               ? refused(fault::rejected, std::to_string(++refusals))
               : fate{};
  };
  run_for(1min);
  // Each attempt is made with the children, and then bare.
  CAF_CHECK_LESS_OR_EQUAL(refusals, 2 * 6);
  CAF_CHECK_EQUAL(gateway_condition("web", "Programmed").message,
                  "Injected: " + std::to_string(refusals) + " (request id request-1)");
  CAF_CHECK(delete_gateway());
}

CAF_TEST(it goes on serving and can be deleted after its class and config have gone) {
  go_live();
  kubernetes.remove(gateway_config::type, key("defaults"));
  kubernetes.touch<gateway_class>({"", "oci"}, [](auto& doomed) {
    doomed.meta.finalizers.clear();
    doomed.meta.deleting = true;
  });
  scale("cart", 3);
  run_for(1min);
  CAF_CHECK_EQUAL(gateway_condition("web", "Accepted").reason, "InvalidParameters");
  CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
  CAF_CHECK(delete_gateway());
  CAF_CHECK(oci.live().empty());
}

CAF_TEST(Retain keeps the load balancer and removes what is on it) {
  go_live();
  configure([](gateway_settings& settings) { settings.on_deletion = "Retain"; });
  run_for(10ms);
  CAF_CHECK(delete_gateway());
  CAF_REQUIRE_EQUAL(oci.live().size(), 1U);
  CAF_CHECK(oci.live()[0].config.backend_sets.empty());
}

CAF_TEST(a listener of someone else survives even on a load balancer that we created) {
  go_live();
  add_foreign_listener(load_balancer_of("web"), 22);
  CAF_CHECK(delete_gateway());
  run_for(1s);
  CAF_REQUIRE_EQUAL(oci.live().size(), 1U);
  CAF_CHECK(oci.live()[0].config.listeners.size() == 1);
  CAF_CHECK(oci.live()[0].config.listeners.contains("theirs"));
  CAF_CHECK(kubernetes.events.back().starts_with("LoadBalancerKept"));
}

CAF_TEST(a forged record cannot get a load balancer deleted) {
  go_live();
  const auto victim = oci.add();
  kubernetes.touch<gateway>(key("web"), [&](gateway& changed) {
    changed.record->former.push_back({victim, load_balancer_claim::origin::discarded});
  });
  CAF_CHECK(delete_gateway());
  CAF_REQUIRE_EQUAL(oci.live().size(), 1U);
  CAF_CHECK(oci.live()[0].id == victim);
}

CAF_TEST(a lost annotation is recovered from the tag) {
  go_live();
  const auto id = load_balancer_of("web");
  const auto mark = wire.calls.size();
  kill(*leader());
  kubernetes.touch<gateway>(key("web"), [](gateway& changed) { changed.record.reset(); });
  start();
  run_for(5min);
  CAF_CHECK_EQUAL(load_balancer_of("web"), id);
  CAF_CHECK(wire.writes_to("oci", mark).empty());
}

CAF_TEST(after a move the old load balancer serves until it is let go) {
  go_live();
  const auto old_id = load_balancer_of("web");
  const auto new_id = oci.add();
  after_each_step = [&] {
    const bool says_new =
        kubernetes.find<gateway>(key("web"))->status.addresses == oci.at(new_id).addresses;
    // Status may lag the start of the clean-up by a write to Kubernetes, but not by one to OCI.
    CAF_REQUIRE(!oci.serving(says_new ? new_id : old_id, 80, "/cart").empty());
  };
  adopt(new_id);
  run_for(10min);
  scale("cart", 2);
  run_for(1h);
  CAF_CHECK_EQUAL(oci.serving(old_id, 80, "/cart"), pods_of("cart"));
  CAF_CHECK(gateway_condition("web", "Programmed").status == truth::yes);
  annotate("web", release_annotation, old_id);
  run_for(10min);
  CAF_REQUIRE_EQUAL(oci.live().size(), 1U);
  CAF_CHECK_EQUAL(kubernetes.find<gateway>(key("web"))->status.addresses, oci.at(new_id).addresses);
}

CAF_TEST(a move waits while the new load balancer has no room for a route) {
  go_live();
  const auto old_id = load_balancer_of("web");
  oci::configuration nearly_full;
  for (int index = 0; index < 15; ++index)
    nearly_full.backend_sets[std::to_string(index)] = {std::to_string(index)};
  adopt(oci.add(nearly_full));
  run_for(10min);
  CAF_CHECK_EQUAL(oci.serving(old_id, 80, "/cart"), pods_of("cart"));
  CAF_CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "Pending");
}

CAF_TEST(a move keeps a load balancer that the old config said to retain) {
  configure([](gateway_settings& settings) { settings.on_deletion = "Retain"; });
  go_live();
  const auto old_id = load_balancer_of("web");
  adopt(oci.add());
  annotate("web", release_annotation, old_id);
  run_for(10min);
  CAF_CHECK(oci.at(old_id).state == oci::lifecycle::active);
  CAF_CHECK(oci.at(old_id).config.listeners.empty());
}

CAF_TEST(after a refused creation it can be deleted without asking OCI) {
  wire.disturb("create load balancer", refused(fault::rejected), 2);
  run_until([&] { return gateway_condition("web", "Programmed").reason == "CloudError"; });
  wire.disturb("list load balancers", refused(fault::denied), 1000);
  CAF_CHECK(delete_gateway());
}

CAF_TEST(a mistyped id or a port that is taken costs the old load balancer nothing) {
  go_live();
  const auto old_id = load_balancer_of("web");
  after_each_step = [&] { CAF_REQUIRE(!oci.serving(old_id, 80, "/cart").empty()); };
  adopt("ocid1.loadbalancer.mistyped");
  run_for(5min);
  CAF_CHECK(gateway_condition("web", "Programmed").message.starts_with("NotAuthorizedOrNotFound"));

  const auto crowded = oci.add();
  add_foreign_listener(crowded, 80);
  adopt(crowded);
  run_for(5min);
  CAF_CHECK_EQUAL(gateway_condition("web", "Accepted").reason, "ListenersNotValid");
}

CAF_TEST(a load balancer deleted behind our back is replaced but one that is only hidden is not) {
  go_live();
  const auto id = load_balancer_of("web");
  wire.decide = [](const call& sent) {
    return sent.server == "oci" ? refused(fault::not_found) : fate{};
  };
  run_for(10min);
  CAF_CHECK_EQUAL(load_balancer_of("web"), id);

  wire.decide = [](const call&) { return fate{}; };
  oci.tamper(id, [](oci::load_balancer& state) { state.state = oci::lifecycle::deleted; });
  run_for(10min);
  CAF_CHECK_NOT_EQUAL(load_balancer_of("web"), id);
  CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
}

CAF_TEST(a Gateway that moves to the class of another controller is cleaned up and let go) {
  go_live();
  gateway_class theirs;
  theirs.meta.key = {"", "theirs"};
  theirs.controller_name = "example.com/other";
  kubernetes.create(theirs);
  kubernetes.edit<gateway>(key("web"), [](gateway& changed) { changed.class_name = "theirs"; });
  run_for(5min);
  CAF_CHECK(oci.live().empty());
  CAF_CHECK(kubernetes.find<gateway>(key("web"))->meta.finalizers.empty());
  CAF_CHECK(kubernetes.find<http_route>(key("cart"))->status.empty());
  CAF_CHECK(kubernetes.find<gateway_class>({"", "oci"})->meta.finalizers.empty());
  CAF_CHECK_EQUAL(wire.count("GatewayClass theirs"), 0);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace gateway_suite
