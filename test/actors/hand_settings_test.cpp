// What a person sets on Troupe's listeners in OCI's console.

#define CAF_SUITE hand_settings
#include "test/actors/adopted_shop.hpp"
#include "test/support/filters.hpp"

namespace hand_settings_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

const std::string allow_rule = R"({"action":"ALLOW"})";

struct tampered_shop : adopted_shop {
  const oci::configuration& config() const { return oci.at(id).config; }
  int idle_timeout() const { return config().listeners.at("troupe_http_80").idle.connections; }

  void set_idle_timeouts(std::optional<std::map<std::string, int>> by_listener) {
    kubernetes.edit<gateway_config>(key("web"), [&](gateway_config& changed) {
      changed.settings.traffic.idle_timeouts = by_listener;
    });
    run_for(5min);
  }

  void set_header(const std::string& value) {
    kubernetes.edit<http_route>(key("cart"), [&](http_route& route) {
      route.rules[0].filters = {on_request({.set = {{"X-Team", value}}})};
    });
    run_for(5min);
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(hand_settings_tests, tampered_shop)

CAF_TEST(a rule set that was attached by hand stays and guards each new listener on its port) {
  go_live();
  oci.tamper(id, [](oci::load_balancer& state) {
    state.config.rule_sets["office"] = {"office", {.by_hand = {allow_rule}}};
    state.config.listeners.at("troupe_http_80").rule_sets.insert("office");
  });
  after_each_step = [this] {
    for (const auto& [name, listener] : config().listeners)
      CAF_REQUIRE(listener.rule_sets.contains("office"));
  };
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), write_list{});
  kubernetes.edit<http_route>(key("cart"), [](http_route& route) { route.hostnames = {"a.io"}; });
  set_header("one");
  CAF_CHECK_EQUAL(config().listeners.size(), 2U);
  CAF_CHECK(route_condition("cart", "Programmed").status == truth::yes);
}

CAF_TEST(a rule that was added to our own rule set stays through every change of it) {
  go_live();
  set_header("one");
  oci.tamper(id, [](oci::load_balancer& state) {
    state.config.rule_sets.at("troupe_http_80").rules.by_hand = {allow_rule};
  });
  after_each_step = [this] {
    CAF_REQUIRE(config().rule_sets.at("troupe_http_80").rules.by_hand.contains(allow_rule));
  };
  set_header("two");
  CAF_CHECK(config().rule_sets.at("troupe_http_80").rules.header_edits.begin()->value == "two");
  kubernetes.edit<http_route>(key("cart"), [](http_route& route) { route.rules[0].filters = {}; });
  run_for(5min);
  CAF_CHECK(config().listeners.at("troupe_http_80").rule_sets.contains("troupe_http_80"));
}

CAF_TEST(an idle timeout is kept unless the config sets one or has just stopped doing so) {
  const auto set_by_hand = [this] {
    oci.tamper(id, [](oci::load_balancer& state) {
      state.config.listeners.at("troupe_http_80").idle = {900};
    });
    run_for(5min);
  };
  go_live();
  set_by_hand();
  CAF_CHECK_EQUAL(idle_timeout(), 900);
  set_idle_timeouts({{{"http", 120}}});
  set_by_hand();
  CAF_CHECK_EQUAL(idle_timeout(), 120);
  set_idle_timeouts(std::nullopt);
  CAF_CHECK_EQUAL(idle_timeout(), 7200);
  set_by_hand();
  CAF_CHECK_EQUAL(idle_timeout(), 900);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace hand_settings_suite
