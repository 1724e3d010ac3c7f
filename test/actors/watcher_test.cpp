#define CAF_SUITE watcher
#include "test/support/testing.hpp"

#include "test/actors/world/widget.hpp"

namespace watcher_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

struct watched_workshop : workshop {
  std::size_t actors() const { return replicas.front()->tree().actors().of_kind("Widget").size(); }
  bool is_ready() const { return replicas.front()->tree().problems().empty(); }

  void add_many(int count) {
    for (int index = 0; index < count; ++index)
      add(std::to_string(index));
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(watcher_tests, watched_workshop)

CAF_TEST(it lists in pages of 500 and publishes only the whole list) {
  add_many(1001);
  wire.disturb("list Widget", {.back = 1s}, 3);
  open();
  run_for(2500ms);
  CAF_CHECK_EQUAL(actors(), 0U);
  CAF_CHECK(!is_ready());
  run_for(1s);
  CAF_CHECK_EQUAL(actors(), 1001U);
  CAF_CHECK(is_ready());
  CAF_REQUIRE_EQUAL(kubernetes.list_requests.size(), 3U);
  CAF_CHECK_EQUAL(kubernetes.list_requests[2].limit, 500);
}

CAF_TEST(pages that expire midway are discarded for one unpaged list) {
  add_many(600);
  wire.disturb("list Widget", {.back = 1s});
  open();
  kubernetes.remove(widget::type, key("0"));
  kubernetes.compact();
  run_for(2s);
  CAF_CHECK_EQUAL(kubernetes.list_requests.back().limit, 0);
  CAF_CHECK_EQUAL(actors(), 599U);
  CAF_CHECK_EQUAL(reconciles("0"), 0);
}

CAF_TEST(a watch lasts ten to twenty seconds and resumes from the last event) {
  add("a");
  open();
  paint("a", "green");
  run_for(1h);
  CAF_CHECK_EQUAL(wire.count("list Widget"), 1);
  CAF_CHECK_EQUAL(reconciles("a"), 2);
  std::set<std::chrono::seconds> timeouts;
  for (const auto& request : kubernetes.watch_requests) {
    CAF_CHECK(request.timeout >= 10s && request.timeout <= 20s);
    CAF_CHECK(request.patience == request.timeout + 5s);
    timeouts.insert(request.timeout);
  }
  CAF_CHECK_GREATER(timeouts.size(), 3U);
}

CAF_TEST(the kind of failure decides between resuming and listing again) {
  const struct {
    fault kind;
    int lists;
  } cases[] = {{fault::unreachable, 0}, {fault::throttled, 0},   {fault::timed_out, 0},
               {fault::expired, 1},     {fault::unavailable, 1}, {fault::denied, 1}};
  add("a");
  open();
  for (const auto& [kind, lists] : cases) {
    const auto before = wire.count("list Widget");
    kubernetes.end_watches(failure{kind, "broken"});
    run_for(3min);
    CAF_CHECK_EQUAL(wire.count("list Widget") - before, lists);
    CAF_CHECK(is_ready());
  }
  // Listing what has not changed wakes nobody.
  CAF_CHECK_EQUAL(reconciles("a"), 1);
}

CAF_TEST(a watch that has lasted is replaced at once and one that has not after a pause) {
  open();
  for (const auto kind : {fault::expired, fault::unreachable, fault::unavailable}) {
    run_for(8s);
    for (const std::size_t watches : {1U, 0U}) {
      const auto before = kubernetes.watch_requests.size();
      kubernetes.end_watches(failure{kind, "broken"});
      run_for(100ms);
      CAF_CHECK_EQUAL(kubernetes.watch_requests.size() - before, watches);
    }
    run_for(10s);
  }
}

CAF_TEST(a watch that ends at once with no events brings a new list) {
  open();
  kubernetes.end_watches();
  run_for(5s);
  CAF_CHECK_EQUAL(wire.count("list Widget"), 2);
}

CAF_TEST(a silent watch is given up and deletions missed meanwhile are acted on) {
  add("a");
  add("b");
  open();
  kubernetes.hold_events(widget::type);
  kubernetes.remove(widget::type, key("a"));
  kubernetes.compact();
  run_for(9s);
  CAF_CHECK_EQUAL(actors(), 2U);
  run_for(21s);
  CAF_CHECK_EQUAL(actors(), 1U);
}

CAF_TEST(failures back off from under two seconds to under a minute and are forgotten) {
  std::vector<instant> attempts;
  bool is_failing = true;
  wire.decide = [&](const call& sent) {
    if (!sent.mentions("list Widget"))
      return fate{};
    attempts.push_back(time.now());
    return is_failing ? refused(fault::unavailable) : fate{};
  };
  open();
  run_for(10min);
  duration least = 800ms;
  for (std::size_t index = 1; index < attempts.size(); ++index) {
    const auto pause = attempts[index] - attempts[index - 1];
    CAF_CHECK(pause >= least && pause <= 2 * least + 2ms);
    least = std::min<duration>(2 * least, 30s);
  }
  CAF_CHECK(least == 30s);

  is_failing = false;
  run_for(4min);
  attempts.clear();
  kubernetes.end_watches(failure{fault::unavailable, "broken"});
  run_for(2s);
  CAF_CHECK_EQUAL(attempts.size(), 1U);
}

CAF_TEST(a missing CRD is an empty list and is noticed when installed and removed) {
  kubernetes.unserved.insert(&widget::type);
  open();
  run_for(3s);
  CAF_CHECK(is_ready());

  kubernetes.unserved.clear();
  add("a");
  run_for(5s);
  CAF_CHECK_EQUAL(actors(), 1U);

  kubernetes.unserved.insert(&widget::type);
  kubernetes.end_watches();
  run_for(10s);
  CAF_CHECK_EQUAL(actors(), 0U);
  CAF_CHECK(is_ready());
}

CAF_TEST(a 404 empties nothing however long it lasts) {
  add("a");
  open();
  wire.disturb("list Widget", refused(fault::not_found), 1000);
  kubernetes.end_watches(failure{fault::expired, "too old"});
  run_for(10min);
  CAF_CHECK_EQUAL(actors(), 1U);
  CAF_CHECK(!is_ready());
}

CAF_TEST(a 403 is not an empty list) {
  add("a");
  auto& process = open();
  wire.disturb("list Widget", refused(fault::denied, "forbidden"), 1000);
  kubernetes.end_watches(failure{fault::denied, "forbidden"});
  run_for(10min);
  CAF_CHECK_EQUAL(actors(), 1U);
  CAF_REQUIRE_EQUAL(process.tree().problems().size(), 1U);
  CAF_CHECK(process.tree().problems()[0].starts_with("Watcher/Widget: Injected: forbidden"));
}

CAF_TEST(only chosen namespaces are watched and all must be listed first) {
  namespaces = {"shop", "blog"};
  add("a");
  add("b", "red", "blog");
  add("c", "red", "other");
  wire.disturb("list Widget blog", {.back = 1s});
  open();
  CAF_CHECK_EQUAL(actors(), 0U);
  run_for(2s);
  CAF_CHECK_EQUAL(actors(), 2U);
  kubernetes.end_watches(failure{fault::expired, "too old"});
  run_for(1min);
  CAF_CHECK_EQUAL(reconciles("a") + reconciles("b") + reconciles("c"), 2);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace watcher_suite
