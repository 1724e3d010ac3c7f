#define CAF_SUITE memory

#include "adapters/haproxy/capacity.hpp"
#include "adapters/system/system.hpp"
#include "test/haproxy/support/rig.hpp"
#include "test/unit/support/checks.hpp"

#include <numeric>
#include <sys/resource.h>

namespace memory_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

constexpr std::size_t limit = std::size_t{160} << 20U;
constexpr std::size_t gibibyte = std::size_t{1} << 30U;
const auto most_connections = haproxy::capacity_within({.memory_limit = limit}).connections;

struct fixture : rig {
  /// The kernel refuses the worker any memory past HAProxy's share of the limit.
  explicit fixture(std::size_t bytes = limit) : rig(2, bytes) {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    auto timed = rule_with({});
    timed.timeout_ms = 30'000;
    timed.has_deadline = true;
    serve({under("/b", rule_with({}, "b")), under("/timed", timed), under("/", rule_with({}))});
    const rlimit cap{bytes / 4 * 3, bytes / 4 * 3};
    CAF_REQUIRE_EQUAL(prlimit(processes().at(1), RLIMIT_DATA, &cap, nullptr), 0);
  }

  bool has_never_lacked_memory() const {
    return has_text{}(ask_worker("show info"), "PoolFailed: 0\n");
  }

  /// Returns how often each status line came.
  std::map<std::string, int> stall_downloads(int count) {
    std::map<std::string, int> answers;
    for (; count > 0; --count) {
      auto& client = stalled.emplace_back(port, true);
      client.send(call{"/flood", {"Flood: yes"}}.text());
      const auto status = client.read_through("\r\n").substr(0, 12);
      ++answers[status];
      if (status != "HTTP/1.1 200")
        stalled.pop_back();
    }
    return answers;
  }

  std::list<connection> stalled;
};

} // namespace

CAF_TEST(limits follow the memory and shrink by what old workers hold) {
  const auto usual = haproxy::capacity_within({.memory_limit = gibibyte});
  const auto larger = haproxy::capacity_within({.memory_limit = 2 * gibibyte});
  const auto shared = haproxy::capacity_within({.memory_limit = 2 * gibibyte}, gibibyte);
  CAF_CHECK(larger.connections > 2 * usual.connections
            && larger.buffer_bytes > 2 * usual.buffer_bytes);
  CAF_CHECK(shared.connections < usual.connections && shared.buffer_bytes < usual.buffer_bytes);
  CAF_CHECK_GREATER(haproxy::capacity_within({.threads = 64, .memory_limit = 1}, limit).connections,
                    0U);
}

CAF_TEST(connections and checks fit a low limit on descriptors) {
  const auto few = haproxy::capacity_within({.descriptor_limit = 1'024});
  CAF_CHECK(few.connections > 256 && few.check_descriptors > 0);
  CAF_CHECK_LESS((2 * few.connections) + few.check_descriptors, 900U);
}

CAF_TEST(shortcuts close before stalled downloads fill the buffers) {
  fixture larger{std::size_t{256} << 20U};
  CAF_REQUIRE(eventually([&] {
    return larger.send({}).status == 200
           && has_text{}(larger.ask_worker("get var proc.has_spare_memory"), "=<1>");
  }));
  const auto answers = larger.stall_downloads(900);
  CAF_CHECK(find_or_empty(answers, "HTTP/1.1 503") > 0);
  CAF_CHECK(larger.has_never_lacked_memory());
}

CAF_TEST_FIXTURE_SCOPE(memory_tests, fixture)

CAF_TEST(stalled downloads get 503 at the limit and spare another Service) {
  auto answers = stall_downloads(600);
  CHECK_EQUAL(answers["HTTP/1.1 200"] + answers["HTTP/1.1 503"], 600);
  CAF_CHECK(answers["HTTP/1.1 200"] > 16 && answers["HTTP/1.1 503"] > 0);
  CHECK_CONTAINS(seen->record_of("/flood").why, "short of memory");
  CHECK_EQUAL(send({"/b"}).status, 200);
  CAF_CHECK(has_never_lacked_memory());

  stalled.clear();
  CAF_CHECK(eventually([this] { return send({}).status == 200; }));
  CAF_CHECK(!has_died);
}

CAF_TEST(connections past the limit wait for their turn) {
  std::list<connection> tunnels;
  connection kept{port, true};
  while (tunnels.size() + 1 < most_connections)
    CAF_REQUIRE_EQUAL(tunnels.emplace_back(port, true).exchange(upgrade.text()).status, 101);
  connection waiting{port, false};
  CAF_CHECK(std::ranges::all_of(tunnels, echoes));
  CHECK_CONTAINS(ask_worker("show info"), fmt::format("CurrConns: {}\n", most_connections));
  CHECK_EQUAL(kept.exchange(call{"/timed"}.text()).status, 200);
  tunnels.pop_back();
  waiting.start_tls();
  CHECK_EQUAL(waiting.exchange(call{}.text()).status, 200);
  CAF_CHECK(has_never_lacked_memory());
}

CAF_TEST(health checks that hang leave every connection its descriptors) {
  b.health = echo_server::no_answer;
  std::vector<int> ports(50);
  std::iota(ports.begin(), ports.end(), 1);
  set_endpoints("b", ports,
                {oci::health_check{"HTTP", b.port(), 1'000, 3'000, 1, "/healthz", 200}});
  CHECK_EQUAL(load(), "");
  std::list<connection> tunnels;
  while (tunnels.size() < most_connections)
    CAF_REQUIRE_EQUAL(tunnels.emplace_back(port, true).exchange(upgrade.text()).status, 101);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace memory_suite
