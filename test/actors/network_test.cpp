#define CAF_SUITE network
#include "test/actors/adopted_shop.hpp"

#include "actors/rules/core/conditions.hpp"

namespace network_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

const std::string refill = "update backend set troupe_port_80";

/// The Gateway `db` has created a network load balancer, and its TCPRoute leads to the Service
/// `db`.
struct network_shop : adopted_shop {
  network_shop() {
    auto its_class = *kubernetes.find<gateway_class>({"", "oci"});
    its_class.meta.key.name = "network";
    its_class.controller_name = network_controller_name;
    kubernetes.create(its_class);
    add_gateway("db");
    kubernetes.edit<gateway>(key("db"), [](gateway& changed) {
      changed.class_name = "network";
      changed.listeners.front().protocol = "TCP";
    });
    add_service("db");
    tcp_route fresh;
    fresh.meta.key = key("db");
    fresh.parents.push_back({.key = {"", "db"}});
    fresh.rules.emplace_back().backends.push_back({{{"", "Service"}, key("db")}, 80});
    kubernetes.create(fresh);
    go_live();
    created = load_balancer_of("db");
  }

  std::size_t backends() const {
    return oci.at(created).config.backend_sets.at("troupe_port_80").backends.size();
  }

  void set_state(oci::lifecycle state) {
    oci.tamper(created, [=](oci::load_balancer& changed) { changed.state = state; });
  }

  std::string created;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(network_tests, network_shop)

CAF_TEST(a Gateway of the network class creates one and deletes it) {
  CAF_CHECK(balancer_of(created) == balancer::network);
  CAF_CHECK_EQUAL(backends(), 1U);
  const auto entry = kubernetes.find<tcp_route>(key("db"))->status.at(0);
  CAF_CHECK_EQUAL(entry.controller_name, network_controller_name);
  CAF_CHECK(rules::is_true(entry.conditions, "Programmed"));
  kubernetes.remove(gateway::type, key("db"));
  run_for(5min);
  CAF_CHECK(oci.at(created).state == oci::lifecycle::deleted);
  CAF_CHECK(!kubernetes.find<gateway>(key("db")));
}

CAF_TEST(after a 409 nothing is written until the other write has ended) {
  scale("db", 2);
  set_state(oci::lifecycle::updating);
  run_for(2min);
  CAF_CHECK_EQUAL(writes(), write_list{refill});
  set_state(oci::lifecycle::active);
  run_for(1min);
  CAF_CHECK_EQUAL(backends(), 2U);
}

CAF_TEST(a new leader waits out the write of the last) {
  oci.write_time = 1min;
  scale("db", 2);
  run_for(1s);
  restart();
  scale("db", 3);
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), (write_list{refill, refill}));
  CAF_CHECK_EQUAL(backends(), 3U);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace network_suite
