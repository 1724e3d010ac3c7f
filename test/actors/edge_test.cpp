// The security group, the firewall and the logs around a load balancer.

#define CAF_SUITE edge

#include "messages/kinds/endpoint_slice.hpp"
#include "test/actors/mixed_shop.hpp"
#include "test/unit/support/checks.hpp"

namespace edge_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

namespace {

const std::string pods = "ocid1.nsg.pods";
const oci::security_rule by_hand{{.peer = "10.0.0.0/16", .ports = {22, 22}}, "ssh", "theirs"};

struct edge_shop : mixed_shop {
  edge_shop() {
    edge.rules[pods] = {by_hand};
    set([](gateway_settings& settings) {
      settings.backend_group_ids = strings{pods};
      settings.traffic.waf_policy_id = "ocid1.waf.strict";
      settings.log_group_id = "ocid1.loggroup.a";
    });
  }

  edge_shop(const edge_shop&) = delete;
  ~edge_shop() { CAF_CHECK_EQUAL(oci.violations, strings{}); }

  void set(const std::function<void(gateway_settings&)>& change) {
    kubernetes.edit<gateway_config>(key("defaults"),
                                    [&](auto& config) { change(config.settings); });
  }

  condition says(const std::string& part) const {
    return gateway_condition("web", "oke-gateway-api.jenyay.io/" + part);
  }

  std::string own_group() const { return edge.groups.at(0).id; }

  bool is_bare() const {
    return edge.groups.empty() && edge.firewalls.empty() && edge.logs.empty()
           && edge.rules.at(pods).size() == 1;
  }

  bool delete_gateway() {
    kubernetes.remove(gateway::type, key("web"));
    return run_until([&] { return !kubernetes.find<gateway>(key("web")); });
  }

  /// Each backend that OCI sends to is admitted by a rule at both ends.
  void expect_every_backend_reachable() {
    after_each_step = [this] {
      CAF_REQUIRE(in_oci().groups->ids.contains(own_group()));
      for (const auto& [name, set] : in_oci().backend_sets)
        for (const auto& each : set.backends)
          for (const auto& group : {pods, own_group()})
            CAF_REQUIRE(std::ranges::any_of(edge.rules.at(group), [&](const auto& rule) {
              return rule.admits.is_peer_a_group && rule.admits.ports.first <= each.port
                     && each.port <= rule.admits.ports.last;
            }));
    };
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(edge_tests, edge_shop)

CAF_TEST(each part is made once and goes with its Gateway) {
  run_from_start();
  CHECK_EQUAL(edge.rules_in(own_group()),
              (strings{"TCP 443 from 0.0.0.0/0", "TCP 80 from 0.0.0.0/0", "TCP 8443 to " + pods}));
  CHECK_EQUAL(edge.rules_in(pods),
              (strings{"TCP 22 from 10.0.0.0/16", "TCP 8443 from " + own_group()}));
  CHECK_EQUAL(edge.firewalls.size() + edge.logs.size(), 3U);
  for (const auto* part : {"NetworkRules", "Firewall", "Logs"})
    CHECK_EQUAL(says(part).reason, "Ready");
  CHECK_EQUAL(gateway_condition("web", "Programmed").status, truth::yes);

  const auto mark = wire.calls.size();
  expect_every_backend_reachable();
  kill(*leader());
  start();
  run_for(10min);
  CHECK_EQUAL(wire.writes_to("edge", mark), strings{});
  CHECK_EQUAL(wire.writes_to("oci", mark), strings{});
  for (const auto& write : wire.writes_to("kubernetes", mark))
    CAF_CHECK(write.find("Gateway shop/web") == std::string::npos);

  after_each_step = [&] { CAF_REQUIRE(!oci.live().empty() || edge.firewalls.empty()); };
  CAF_CHECK(delete_gateway() && is_bare() && oci.live().empty());
}

CAF_TEST(a port is opened before OCI uses it and closed after) {
  set([](gateway_settings& settings) {
    settings.security_group_ids = strings{"ocid1.nsg.theirs"};
  });
  run_from_start();
  expect_every_backend_reachable();
  configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
  run_for(5min);
  CHECK_EQUAL(edge.rules_in(pods).size(), 3U);
  // A new leader does not know its own group at first, and must not leave it.
  wire.disturb("list security groups", refused(fault::unavailable), 5);
  kill(*leader());
  start();
  configure([](traffic_settings& traffic) { traffic.placement = "Proxy"; });
  run_for(15min);
  CHECK_EQUAL(edge.rules_in(pods).size(), 2U);
  CHECK_EQUAL(in_oci().groups->ids.size(), 2U);
}

CAF_TEST(a group by hand and that of Troupe take over from each other with no gap) {
  const auto use = [&](const strings& by_user, const strings& of_backends) {
    set([&](gateway_settings& settings) {
      settings.security_group_ids = by_user;
      settings.backend_group_ids = of_backends;
    });
  };
  use({"ocid1.nsg.mine"}, {});
  run_from_start();
  after_each_step = [&] {
    const auto& joined = in_oci().groups->ids;
    CAF_REQUIRE(joined.contains("ocid1.nsg.mine")
                || (joined.contains(own_group()) && edge.rules_in(own_group()).size() == 3
                    && edge.rules_in(pods).size() == 2));
  };
  wire.decide = [](const call& sent) {
    return sent.server == "edge" && sent.is_write ? refused(fault::not_found) : fate{};
  };
  use({}, {pods});
  run_for(5min);
  wire.decide = [](const call&) { return fate{}; };
  run_for(5min);
  CAF_CHECK(in_oci().groups->ids == std::set{own_group()});
  use({"ocid1.nsg.mine"}, {});
  run_for(5min);
  CAF_CHECK(edge.groups.empty());
}

CAF_TEST(a group by hand stays while the group of the backends cannot be read) {
  configure([](traffic_settings& traffic) { traffic.source_ranges = strings{"192.0.2.0/24"}; });
  set([](gateway_settings& settings) {
    settings.security_group_ids = strings{"ocid1.nsg.mine"};
    settings.backend_group_ids.reset();
  });
  run_from_start();
  set([](gateway_settings& settings) {
    settings.security_group_ids = strings{};
    settings.backend_group_ids = strings{"ocid1.nsg.mistyped"};
  });
  run_for(5min);
  CAF_CHECK(in_oci().groups->ids.contains("ocid1.nsg.mine"));
}

CAF_TEST(a group that only the own group names is cleaned up) {
  run_from_start();
  auto egress = *std::ranges::find(edge.rules.at(own_group()), true,
                                   [](const auto& each) { return each.admits.is_egress; });
  egress.id = egress.admits.peer = "ocid1.nsg.earlier";
  edge.rules.at(own_group()).push_back(egress);
  edge.rules[egress.admits.peer] = {edge.rules.at(pods).back()};
  run_for(5min);
  CHECK_EQUAL(edge.rules_in(egress.admits.peer), strings{});
  CHECK_EQUAL(edge.rules_in(own_group()).size(), 3U);
}

CAF_TEST(the firewall outlasts the listeners of a Gateway that is deleted) {
  run_from_start();
  after_each_step = [&] {
    CAF_REQUIRE(!edge.firewalls.empty() || oci.live().empty() || in_oci().listeners.empty());
  };
  CAF_CHECK(delete_gateway());
}

CAF_TEST(lost replies leave one of each) {
  std::set<std::string> lost;
  wire.decide = [&](const call& sent) {
    return fate{.loses_reply =
                    sent.server == "edge" && sent.is_write && lost.insert(sent.what).second};
  };
  run_from_start();
  CHECK_EQUAL(edge.groups.size() + edge.firewalls.size() + edge.logs.size(), 4U);
  edge.rules.at(pods).push_back(edge.rules.at(pods).back());
  edge.rules.at(pods).back().id = "twice";
  edge.groups.push_back(edge.groups.front());
  edge.rules[edge.groups.back().id = "second"] = {};
  expect_every_backend_reachable();
  run_for(5min);
  CHECK_EQUAL(edge.groups.size() + edge.rules.at(pods).size(), 3U);
  after_each_step = [] {};
  CAF_CHECK(delete_gateway() && is_bare());
}

CAF_TEST(drift is repaired) {
  run_from_start();
  const auto before = edge.rules_in(pods);
  edge.rules[pods] = {by_hand};
  edge.firewalls.at(0).policy_id = "ocid1.waf.lax";
  edge.logs.pop_back();
  edge.logs.at(0).is_enabled = false;
  oci.tamper(id, [](oci::load_balancer& state) { state.config.groups->ids.clear(); });
  run_for(3min);
  CHECK_EQUAL(edge.rules_in(pods), before);
  CHECK_EQUAL(edge.firewalls.at(0).policy_id, "ocid1.waf.strict");
  CAF_CHECK(edge.logs.size() == 2 && edge.logs[0].is_enabled && edge.logs[1].is_enabled);
  CAF_CHECK(in_oci().groups->ids.contains(own_group()));
}

CAF_TEST(what leaves the config while nobody leads is removed) {
  run_from_start();
  kill(*leader());
  set([](gateway_settings& settings) {
    settings.backend_group_ids.reset();
    settings.traffic.waf_policy_id.reset();
    settings.log_group_id = "ocid1.loggroup.b";
  });
  start();
  run_for(5min);
  CAF_CHECK(edge.groups.empty() && edge.firewalls.empty() && in_oci().groups->ids.empty());
  CHECK_EQUAL(edge.rules_in(pods), strings{"TCP 22 from 10.0.0.0/16"});
  CHECK_EQUAL(map_to_vector(edge.logs, [](auto& each) { return each.place; }),
              strings(2, "ocid1.loggroup.b"));
  CHECK_EQUAL(says("Firewall").type + says("NetworkRules").type, "");
}

CAF_TEST(nothing is removed while the config is lost) {
  run_from_start();
  const auto mark = wire.calls.size();
  expect_every_backend_reachable();
  kubernetes.remove(gateway_config::type, key("defaults"));
  run_for(10min);
  CHECK_EQUAL(wire.writes_to("edge", mark), strings{});
  after_each_step = [] {};
  CAF_CHECK(delete_gateway() && is_bare());
}

CAF_TEST(new backend ports are opened while the config is lost) {
  configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
  run_from_start();
  kubernetes.remove(gateway_config::type, key("defaults"));
  add_service("other");
  kubernetes.edit<endpoint_slice>(key("other"), [](auto& slice) { slice.ports["http"] = 9000; });
  add_route("other", "web", "other");
  run_for(5min);
  CAF_CHECK(contains(edge.rules_in(pods), "TCP 9000 from " + own_group()));
}

CAF_TEST(an edit of the annotation does not take the ranges away while the config is lost) {
  configure([](traffic_settings& traffic) { traffic.source_ranges = strings{"192.0.2.0/24"}; });
  run_from_start();
  kubernetes.remove(gateway_config::type, key("defaults"));
  run_for(1min);
  after_each_step = [&] { CAF_REQUIRE_EQUAL(at_proxy(80).policies.at("").size(), 1U); };
  kubernetes.touch<gateway>(key("web"), [](gateway& web) { web.record->current->traffic = {}; });
  run_for(5min);
  CAF_CHECK(kubernetes.find<gateway>(key("web"))->record->current->traffic.waf_policy_id);
}

CAF_TEST(a restored Gateway finds what it had) {
  run_from_start();
  const auto mark = wire.calls.size();
  expect_every_backend_reachable();
  restore_gateway("web");
  run_for(10min);
  CHECK_EQUAL(wire.writes_to("edge", mark), strings{});
  after_each_step = [] {};
  CAF_CHECK(delete_gateway() && is_bare());
}

CAF_TEST(a load balancer that someone deletes leaves nothing behind) {
  set([](gateway_settings& settings) { settings.traffic.waf_policy_id.reset(); });
  run_from_start();
  const auto lost = id;
  oci.tamper(id, [](oci::load_balancer& state) { state.state = oci::lifecycle::deleted; });
  run_for(30min);
  CAF_CHECK(load_balancer_of("web") != lost);
  CHECK_EQUAL(edge.groups.size() + edge.logs.size(), 3U);
  CAF_CHECK(kubernetes.find<gateway>(key("web"))->record->former.empty());
}

CAF_TEST(a missing permission names its statement and holds up neither endpoints nor deletion) {
  configure([](traffic_settings& traffic) {
    traffic.placement = "Direct";
    traffic.waf_policy_id.reset();
  });
  wire.decide = [](const call& sent) {
    return sent.server == "edge" ? refused(fault::not_found) : fate{};
  };
  run_from_start();
  // A Gateway that is not serving yet would wait for its firewall.
  configure([](traffic_settings& traffic) { traffic.waf_policy_id = "ocid1.waf.strict"; });
  run_for(1min);
  CHECK_CONTAINS(says("NetworkRules").message, "to manage network-security-groups in compartment");
  CHECK_CONTAINS(says("Firewall").message, "to manage waf-family in compartment");
  CHECK_CONTAINS(says("Logs").message, "to manage log-groups in compartment");
  CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "NotAuthorizedOrNotFound");
  const auto before = serving("cart");
  cart.roll(deployment::ordinary);
  run_for(5min);
  CAF_CHECK(!serving("cart").empty() && serving("cart") != before);
  CAF_CHECK(delete_gateway());
}

CAF_TEST(a mistyped group holds up no other) {
  set([](gateway_settings& settings) {
    settings.backend_group_ids = strings{"ocid1.nsg.a", pods};
  });
  run_from_start();
  CHECK_CONTAINS(says("NetworkRules").message, "cannot read security group ocid1.nsg.a");
  CHECK_EQUAL(edge.rules_in(pods).size(), 2U);
}

CAF_TEST(ranges narrow the group and a wider rule is named where nothing else enforces them) {
  configure([](traffic_settings& traffic) {
    traffic.source_ranges = strings{"192.0.2.0/24"};
    traffic.placement = "Direct";
  });
  edge.security_list = {{{.peer = "0.0.0.0/0", .protocol = "all"}}};
  run_from_start();
  CHECK_EQUAL(edge.rules_in(own_group()).front(), "TCP 443 from 192.0.2.0/24");
  CHECK_EQUAL(in_oci().rule_sets.at(rules::names{}.policy_rule_set(80)).rules.size(), 1U);
  CHECK_EQUAL(at_proxy(80).policies.at("").size(), 1U);
  CHECK_EQUAL(says("NetworkRules").status, truth::yes);
  add_listener({.name = "db", .port = 5432, .protocol = "TCP"});
  add<tcp_route>("db", "db");
  run_for(5min);
  CHECK_CONTAINS(says("NetworkRules").message, "list admits protocol all 1-65535 from 0.0.0.0/0");
  CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "OpenBeyondSourceRanges");
}

CAF_TEST(a full group makes room for its new ranges) {
  const auto allow = [&](int network) {
    configure([&](traffic_settings& traffic) {
      traffic.source_ranges.emplace();
      for (int host = 0; host < 50; ++host)
        traffic.source_ranges->push_back(fmt::format("10.0.{}.{}", network, host));
    });
  };
  allow(1);
  run_from_start();
  allow(2);
  run_for(5min);
  CHECK_EQUAL(edge.rules_in(own_group()).size(), 101U);
  CHECK_EQUAL(edge.rules_in(own_group()).front(), "TCP 443 from 10.0.2.0/32");
}

CAF_TEST(rules past the limit of a group are named and cost no egress) {
  configure([&](traffic_settings& traffic) {
    traffic.source_ranges.emplace();
    for (int host = 0; host < 61; ++host)
      traffic.source_ranges->push_back(fmt::format("10.0.1.{}", host * 2));
  });
  run_from_start();
  CHECK_CONTAINS(says("NetworkRules").message, "would need 123 rules, and OCI allows 120");
  CAF_CHECK(contains(edge.rules_in(own_group()), "TCP 8443 to " + pods));
  CHECK_EQUAL(edge.rules_in(pods).size(), 2U);
}

CAF_TEST(no port is passed through unseen by the WAF until the owner says so) {
  add<grpc_route>("rpc", "http");
  run_from_start();
  CAF_CHECK(!passes(80));
  CHECK_CONTAINS(status_of<grpc_route>("rpc", "Accepted").message,
                 "the WAF would not see its requests");
  configure([](traffic_settings& traffic) { traffic.termination = "Proxy"; });
  run_for(15min);
  CAF_CHECK(passes(80));
  CHECK_CONTAINS(says("Firewall").message, "as on port 80, 443");
}

CAF_TEST(a WAF takes back a port that is passed through) {
  configure([](traffic_settings& traffic) { traffic.waf_policy_id.reset(); });
  add<grpc_route>("rpc", "http");
  run_from_start();
  CAF_REQUIRE(passes(80));
  configure([](traffic_settings& traffic) { traffic.waf_policy_id = "ocid1.waf.strict"; });
  CAF_REQUIRE(run_until([&] { return says("Firewall").status == truth::yes; }));
  CAF_CHECK(!passes(80));
}

CAF_TEST(a firewall that someone else made is left alone) {
  configure([](traffic_settings& traffic) { traffic.waf_policy_id.reset(); });
  run_from_start();
  edge.firewalls = {{{"theirs"}, id, "ocid1.waf.lax"}};
  configure([](traffic_settings& traffic) { traffic.waf_policy_id = "ocid1.waf.strict"; });
  run_for(2min);
  CHECK_EQUAL(says("Firewall").reason, "Conflicted");
  configure([](traffic_settings& traffic) { traffic.waf_policy_id.reset(); });
  run_for(2min);
  CHECK_EQUAL(edge.firewalls.at(0).policy_id, "ocid1.waf.lax");
}

CAF_TEST(delete protection keeps the load balancer but nothing around it) {
  set([](gateway_settings& settings) {
    settings.has_delete_protection = settings.has_ipv6 = true;
  });
  run_from_start();
  CAF_CHECK(oci.at(id).has_delete_protection() && in_oci().addressing->has_ipv6);
  CAF_CHECK(contains(edge.rules_in(own_group()), "TCP 80 from ::/0"));
  CAF_CHECK(delete_gateway() && is_bare() && oci.live().size() == 1);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace edge_suite
