#define CAF_SUITE proxy_link

#include "adapters/cli/proxy_link.hpp"

#include "adapters/http/blocking.hpp"
#include "messages/boards/fleet_report.hpp"
#include "messages/boards/proxy_receipt.hpp"
#include "test/unit/support/checks.hpp"

namespace proxy_link_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

struct checking_engine final : haproxy::engine {
  reply<done> load(proxy_plan /*plan*/) override { return {done{}}; }
  void drain(duration /*patience*/) override {}
  checks_by_port checks_of(const std::set<object_key>& /*services*/) override { return checks; }
  string_map refusals() override { return {}; }
  std::set<int> unmarked_ports() override { return {}; }

  checks_by_port checks;
};

service_port port_of(int number) {
  return {{"shop", std::to_string(number)}, 80};
}

struct linked_pod {
  linked_pod() {
    for (int number = 0; number < 500; ++number) {
      table.holds[std::to_string(number)] = 1;
      engine.checks[port_of(number)].passing = {{"10.0.0.1", 80}};
    }
  }

  ~linked_pod() { loop.stop(); }

  http::response answer(const http::incoming_request& request) {
    loaded_debug_state loaded;
    loaded.tables["lb"] = share(table);
    auto response = page.answer(request, loaded, engine).value();
    last_size = response.body.size();
    return response;
  }

  bool is_known_exactly() {
    proxy_demand demand;
    demand.meta.key.name = "lb";
    const auto state =
        value_of(http::wait_for(loop, client->ask({"127.0.0.1", port}, share(demand))));
    return *state.loaded == table.holds && *state.checks == engine.checks;
  }

  proxy_table table;
  checking_engine engine;
  cli::state_page page;
  std::size_t last_size = 0;
  http::event_loop loop;
  int port = value_of(
      http::serve(loop, "127.0.0.1:0", [this](const auto& request) { return answer(request); }));
  std::shared_ptr<proxy_client> client = cli::make_proxy_client(loop, nullptr, {});
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(proxy_link_tests, linked_pod)

CAF_TEST(a pod tells only what has changed and the controller knows it all) {
  CAF_CHECK(is_known_exactly());
  table.holds.erase("1");
  table.holds["2"] = 2;
  table.holds["new"] = 1;
  engine.checks.erase(port_of(1));
  engine.checks[port_of(2)] = {{}, {{"10.0.0.1", 80}}};
  CAF_CHECK(is_known_exactly());
  CAF_CHECK_LESS(last_size, 500U);
}

CAF_TEST(a pod that has started again tells it all) {
  CAF_CHECK(is_known_exactly());
  page = {};
  table.holds.erase("1");
  engine.checks.erase(port_of(1));
  CAF_CHECK(is_known_exactly());
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace proxy_link_suite
