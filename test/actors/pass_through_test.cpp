#define CAF_SUITE pass_through

#include "test/actors/secure_shop.hpp"

namespace pass_through_suite {

using namespace troupe;
using namespace troupe::test;
using testing::copy_of;
using testing::has_text;
using testing::strings;

CAF_TEST(no request fails while ports change ends and pods and leaders change) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    secure_shop on{seed};
    const auto pick = [&](int count) { return std::uniform_int_distribution{1, count}(on.rng); };
    on.kubernetes.event_lag = [&] { return pick(300) * 1ms; };
    on.go_live();
    on.expect_no_request_to_fail();
    bool is_at_proxy = false;
    std::string chain = "first";
    for (int round = 0; round < 10; ++round) {
      const int action = round == 0 ? 1 : pick(6);
      on.last_action = fmt::format("action {} in round {} of seed {}", action, round, seed);
      if (action <= 2)
        on.end_at((is_at_proxy = !is_at_proxy) ? "Proxy" : "LoadBalancer");
      else if (action == 3)
        on.proxy_pods.roll(deployment::protected_pods);
      else if (action == 4)
        on.cart.roll(deployment::ordinary);
      else if (action == 5)
        on.put_certificate("tls", chain = "renewal " + std::to_string(round));
      else if (on.leader() != nullptr)
        on.restart();
      on.run_for(pick(240) * 1s);
    }
    on.expect_rest();
    CHECK_EQUAL(on.is_passed(80) && on.is_passed(443), is_at_proxy);
    CHECK_EQUAL(on.shown(), chains{chain});
    CHECK_EQUAL(on.stored_keys().size(), is_at_proxy ? 1U : 0U);
  }
}

CAF_TEST_FIXTURE_SCOPE(pass_through_tests, secure_shop)

CAF_TEST(by default the proxy is given no key) {
  go_live();
  CAF_CHECK(!is_passed(443) && !kubernetes.find<secret>(keys_key));
}

CAF_TEST(a renewal takes no write to OCI) {
  go_live_at_proxy();
  expect_no_request_to_fail();
  const auto mark = wire.calls.size();
  put_certificate("tls", "second");
  run_for(2min);
  CHECK_EQUAL(shown(), chains{"second"});
  CHECK_EQUAL(wire.writes_to("oci", mark), strings{});
}

CAF_TEST(a certificate outlives its Secret though a new leader is slow to read the grants) {
  go_live_at_proxy();
  expect_no_request_to_fail();
  kubernetes.remove(secret::type, key("tls"));
  run_for(1min);
  wire.disturb("get ConfigMap", refused(fault::unavailable), 12);
  restart();
  expect_rest();
  proxy_pods.roll(deployment::protected_pods);
  expect_rest();
  CHECK_EQUAL(shown(), chains{"first"});
}

CAF_TEST(a port goes back to OCI with a certificate that has outlived its Secret) {
  go_live_at_proxy();
  expect_no_request_to_fail();
  kubernetes.remove(secret::type, key("tls"));
  run_for(1min);
  end_at("LoadBalancer");
  restart();
  expect_rest();
  CAF_CHECK(!is_passed(443));
  CHECK_EQUAL(shown(), chains{"first"});
}

CAF_TEST(a listener says so while the proxy cannot read its renewal) {
  go_live_at_proxy();
  expect_no_request_to_fail();
  wire.decide = [](const call& sent) {
    return sent.mentions("get Secret shop/proxy-keys") ? refused(fault::unavailable) : fate{};
  };
  put_certificate("tls", "second");
  run_for(2min);
  CHECK_EQUAL(shown(), chains{"first"});
  CHECK_CONTAINS(secure_listener_says(), "newest certificates");
}

CAF_TEST(a certificate that is withdrawn goes though no key can be stored) {
  put_certificate("team", "of the team");
  kubernetes.edit<gateway>(key("web"), [](gateway& web) {
    web.listeners.push_back(https_listener("team", 443, "team.io"));
  });
  go_live_at_proxy();
  expect_no_request_to_fail();
  wire.disturb("store Secret", refused(fault::unavailable), 10'000);
  put_certificate("tls", "second");
  run_for(1min);
  kubernetes.edit<gateway>(key("web"), [](gateway& web) { web.listeners.pop_back(); });
  run_for(2min);
  const auto& table = *proxy.engines.begin()->second->plan.tables.at(id);
  CHECK_EQUAL(testing::keys_of(table.ports.at(443).certificates), strings{""});
}

CAF_TEST(a route on a new port is not Programmed while the keys cannot be stored) {
  wire.disturb("store Secret shop/proxy-keys", refused(fault::unavailable), 10'000);
  kubernetes.edit<gateway>(key("web"), [](gateway& web) { web.listeners.pop_back(); });
  end_at("Proxy");
  go_live();
  kubernetes.edit<gateway>(key("web"),
                           [](gateway& web) { web.listeners.push_back(https_listener("tls")); });
  run_for(20min);
  CHECK_EQUAL(route_condition("cart", "Programmed").reason, "Pending");
  CHECK_CONTAINS(route_condition("cart", "Programmed").message, "yet to be given one of its ports");
}

CAF_TEST(the ports of a quarantined Gateway follow the pods of the proxy) {
  go_live_at_proxy();
  add_gateway("other", id, 8080);
  add_route("other", "other", "cart");
  CAF_REQUIRE(run_until_programmed("other"));
  expect_no_request_to_fail();
  crashes = [](const auto&, const auto& actor) { return actor == "Gateway/shop/web"; };
  restart();
  run_for(2min);
  proxy_pods.roll(deployment::protected_pods);
  run_for(30min);
  CAF_CHECK(!proxy_pods.is_rolling());
}

CAF_TEST(a certificate that would crowd out the keys of others stays at OCI) {
  put_certificate("tls", std::string(20'000, 'x'));
  end_at("Proxy");
  go_live();
  CAF_CHECK(!is_passed(443) && stored_keys().empty());
  CHECK_CONTAINS(secure_listener_says(), "16 KiB");
}

CAF_TEST(the Secret with the keys is put back if it is deleted) {
  go_live_at_proxy();
  kubernetes.remove(secret::type, keys_key);
  run_for(1min);
  CHECK_EQUAL(stored_keys().size(), 1U);
}

CAF_TEST(a port stays at OCI while its keys cannot be stored) {
  go_live();
  expect_no_request_to_fail();
  wire.disturb("store Secret", refused(fault::unavailable), 10'000);
  end_at("Proxy");
  run_for(20min);
  CAF_CHECK(is_passed(80) && !is_passed(443));
  CHECK_CONTAINS(secure_listener_says(), "has yet to load the port");
}

CAF_TEST(a port stays at OCI while no network rule lets OCI reach its port of the proxy) {
  go_live();
  expect_no_request_to_fail();
  oci.health = [](const auto&, const oci::backend_id& backend) {
    return is_target_port(backend.port) ? "CRITICAL" : "OK";
  };
  end_at("Proxy");
  expect_rest();
  CAF_CHECK(!is_passed(80) && !is_passed(443));
  CHECK_CONTAINS(secure_listener_says(), "OCI finds the proxy healthy on port 2");
}

CAF_TEST(a port stays at OCI if OCI refuses the PROXY protocol) {
  go_live();
  expect_no_request_to_fail();
  oci.dooms = [](const oci::write* change) {
    const auto* const listener = std::get_if<oci::listener>(&change->part);
    return listener != nullptr && listener->proxy_protocol > 0;
  };
  end_at("Proxy");
  CAF_CHECK(run_until([this] { return has_text{}(secure_listener_says(), "doomed"); }));
  run_for(1h);
  CHECK_EQUAL(route_condition("cart", "Programmed").reason, "Programmed");
}

CAF_TEST(a certificate that the proxy could not load sends its port back to OCI) {
  go_live_at_proxy();
  expect_no_request_to_fail();
  kubernetes.touch<secret>(key("tls"), [](secret& changed) {
    changed.keys->chain = "weak";
    changed.keys->is_weak = true;
  });
  expect_rest();
  CAF_CHECK(is_passed(80) && !is_passed(443));
  CHECK_EQUAL(shown(), chains{"weak"});
  CHECK_CONTAINS(secure_listener_says(), "too weak");
}

CAF_TEST(turning the proxy off gives its ports back to OCI first) {
  go_live_at_proxy();
  expect_no_request_to_fail();
  configure([](traffic_settings& traffic) { traffic.uses_fallback = false; });
  expect_rest();
  CAF_CHECK(!is_passed(80) && !is_passed(443) && stored_keys().empty());
  CHECK_CONTAINS(secure_listener_says(), "the fallback proxy is not on");
}

CAF_TEST(a port whose preferred port of the proxy is taken gets another) {
  go_live_at_proxy();
  const auto grants = [this] {
    return kubernetes.find<config_map>(fake_proxy::key)->grants.value();
  };
  const auto preferred = grants().at(id).passed.at(80);
  end_at("LoadBalancer");
  expect_rest();
  kubernetes.touch<config_map>(fake_proxy::key, [&](config_map& changed) {
    changed.grants.value()["other"] = {.gateways = {"lost"}, .passed = {{80, preferred}}};
  });
  end_at("Proxy");
  CAF_REQUIRE(run_until([this] { return is_passed(80); }));
  CAF_CHECK(grants().at(id).passed.at(80).target_port != preferred.target_port);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace pass_through_suite
