#define CAF_SUITE refusals

#include "test/actors/proxied_shop.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/evaluator.hpp"

namespace refusals_suite {

// A wrong guess about OCI costs a hop.

using namespace troupe;
using namespace troupe::test;
using testing::copy_of;
using testing::has_text;

namespace {

const std::string proxy_set = rules::names{}.default_set();

struct picky_shop : proxied_shop {
  picky_shop() {
    add_service("echo");
    add_service("admin");
    add_prefix("echo", {"/echo"});
  }

  /// It leads to the Service of its name.
  void add_prefix(const std::string& name, const route_match& match,
                  std::vector<std::string> hostnames = {}) {
    add_route(name, "web", name);
    kubernetes.edit<http_route>(key(name), [&](http_route& changed) {
      changed.rules[0].matches = {match};
      changed.hostnames = hostnames;
    });
  }

  template <class Part>
  void refuse(std::function<bool(const Part&)> is_refused) {
    oci.dooms = [is_refused](const oci::write* change) {
      const auto* part = std::get_if<Part>(&change->part);
      return part != nullptr && is_refused(*part);
    };
  }

  void refuse_conditions_with(const std::string& text) {
    refuse<oci::routing_policy>([text](const auto& policy) {
      return std::ranges::any_of(
          policy.rules, [&](const auto& rule) { return has_text{}(rule.condition, text); });
    });
  }

  std::string set_for(const std::string& path, const std::string& host = "x.io") const {
    const auto& config = oci.at(id).config;
    return config.listeners.empty() ? ""
                                    : testing::set_serving(config, 80, {path, {{"host", host}}});
  }

  std::string split_of(const std::string& name) const {
    return route_condition(name, "oke-gateway-api.jenyay.io/Proxied").message;
  }

  void expect_quiet_for(duration span) {
    mark = wire.calls.size();
    run_for(span);
    CHECK_EQUAL(writes(), write_list{});
  }

  void expect_to_serve_without_the_proxy_meanwhile() {
    add_proxied_route();
    go_live();
    CAF_CHECK(programmed("cart").status == truth::yes);
    CAF_REQUIRE(run_until([this] { return programmed("post").reason == "ProxyUnavailable"; }));
    CHECK_CONTAINS(programmed("post").message, "doomed");
    CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "Programmed");
    const auto settled = oci.at(id).config;
    after_each_step = [&] {
      if (oci.at(id).config != settled)
        CAF_FAIL("another try has changed something");
    };
    run_for(2h);
    after_each_step = [] {};
    oci.dooms = [](const auto*) { return false; };
    CAF_CHECK(run_until([this] { return programmed("post").status == truth::yes; }, 3h));
  }

  void use_no_proxy() {
    kubernetes.edit<gateway_config>(key("web"), [](gateway_config& changed) {
      changed.settings.traffic.uses_fallback = false;
    });
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(refusals_tests, picky_shop)

CAF_TEST(a rule that is refused by name takes the rule below it to the proxy which knows why) {
  go_live();
  add_prefix("admin", {"/echo/admin"});
  kubernetes.edit<http_route>(key("admin"), [](http_route& changed) {
    changed.rules[0].filters = {unknown_filter{"ExtensionRef"}};
  });
  run_for(2min);
  CHECK_EQUAL(set_for("/echo//admin"), proxy_set);
  const auto& entries = proxy.engines.at("proxy.0")->plan.tables.at(id)->ports.at(80).entries;
  CAF_CHECK(entries.at(1).protected_match && entries.at(2).could_bypass
            && !entries.at(0).could_bypass);
}

CAF_TEST(a refused rule goes to the proxy behind a plainer guard and is tried again later) {
  go_live();
  refuse_conditions_with("secret");
  add_prefix("admin", {.path = "/echo/admin", .headers = {{"token", "secret"}}});
  CAF_REQUIRE(run_until_programmed("admin"));
  run_for(1min);
  CHECK_EQUAL(set_for("/echo/admin/users"), proxy_set);
  CHECK_EQUAL(set_for("/echo"), set_of("echo"));
  CHECK_CONTAINS(split_of("admin"), "OCI has refused it: BAD_INPUT: doomed");
  expect_quiet_for(3min);
  oci.dooms = [](const auto*) { return false; };
  run_for(15min);
  CHECK_EQUAL(split_of("admin"), "");
}

CAF_TEST(if every guard is refused the rules below go to the proxy and never take its requests) {
  refuse_conditions_with("/echo/admin");
  add_prefix("admin", {"/echo/admin"});
  after_each_step = [this] {
    if (set_for("/echo/admin") == set_of("echo"))
      CAF_FAIL("the rule below takes its requests");
  };
  go_live();
  run_for(3h);
  CHECK_CONTAINS(split_of("echo"), "refused the guard that must come before it");
  for (const auto* name : {"echo", "admin"})
    CAF_CHECK(programmed(name).status == truth::yes);
  CHECK_EQUAL(set_for("/cart"), set_of("cart"));
}

CAF_TEST(a refused guard that belongs to no route is blamed on none) {
  refuse_conditions_with("not ew");
  add_prefix("admin", {"/echo"}, {"*.a.io"});
  start();
  run_for(8min);
  CHECK_EQUAL(set_for("/echo", "b.a.io"), set_of("admin"));
  CHECK_EQUAL(set_for("/cart"), set_of("cart"));
  CHECK_EQUAL(set_for("/echo"), proxy_set);
  CAF_CHECK(programmed("echo").status == truth::yes);
}

CAF_TEST(the rules of a refused backend set go to the proxy) {
  go_live();
  refuse<oci::backend_set>([](const auto& set) { return set.name == set_of("admin"); });
  add_prefix("admin", {"/echo/admin"});
  CAF_REQUIRE(run_until_programmed("admin"));
  run_for(1min);
  CHECK_EQUAL(set_for("/echo/admin"), proxy_set);
  CHECK_CONTAINS(split_of("admin"), "doomed");
  expect_quiet_for(3min);
}

CAF_TEST(a CA bundle that is refused by itself is sent with a certificate) {
  refuse<oci::certificate>([](const auto& bundle) { return bundle.chain.empty(); });
  add_proxied_route();
  go_live();
  CAF_CHECK(programmed("post").status == truth::yes);
  expect_quiet_for(2h);
}

CAF_TEST(plain routes serve while OCI refuses the CA bundle of the proxy) {
  refuse<oci::certificate>([](const auto&) { return true; });
  expect_to_serve_without_the_proxy_meanwhile();
}

CAF_TEST(plain routes serve while OCI refuses TLS to the proxy) {
  refuse<oci::backend_set>([](const auto& set) { return set.tls.has_value(); });
  expect_to_serve_without_the_proxy_meanwhile();
}

CAF_TEST(plain routes serve while OCI refuses every rule set) {
  refuse<oci::rule_set>([](const auto&) { return true; });
  expect_to_serve_without_the_proxy_meanwhile();
}

CAF_TEST(without the proxy the requests of a refused route fail) {
  use_no_proxy();
  go_live();
  refuse_conditions_with("eq '/echo/admin'");
  add_prefix("admin", {"/echo/admin"});
  run_for(3min);
  CHECK_EQUAL(set_for("/echo/admin"), proxy_set);
  CHECK_EQUAL(set_for("/echo"), set_of("echo"));
  CHECK_EQUAL(programmed("admin").reason, "CloudError");
  after_each_step = [this] {
    if (set_for("/echo/admin") == set_of("echo"))
      CAF_FAIL("its guard has gone between two tries");
  };
  run_for(50min);
  oci.dooms = [](const auto*) { return false; };
  run_for(25min);
  CHECK_EQUAL(set_for("/echo/admin"), set_of("admin"));
}

CAF_TEST(what reads back in another spelling is written once) {
  after_each_step = [this] {
    const auto& policies = oci.at(id).config.policies;
    if (!policies.empty() && !policies.begin()->second.rules.front().condition.starts_with(' '))
      oci.tamper(id, [](oci::load_balancer& state) {
        state.config.policies.begin()->second.rules.front().condition.insert(0, " ");
      });
  };
  start();
  run_for(20min);
  CAF_CHECK(programmed("cart").status == truth::yes);
  expect_quiet_for(10min);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace refusals_suite
