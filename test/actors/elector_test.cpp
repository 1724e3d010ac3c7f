#define CAF_SUITE elector
#include "test/support/testing.hpp"

#include "test/actors/world/widget.hpp"

namespace elector_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

struct two_replicas : workshop {
  two_replicas() {
    behaviour = report_colour;
    add("a");
    first = &open();
    second = &open();
    run_for(5s);
  }

  shared<lease> record() const { return kubernetes.find<lease>(lease_key); }

  /// Returns how long it took.
  duration wait_for_second() {
    const auto before = time.now();
    CAF_REQUIRE(run_until([&] { return second->tree().is_leader(); }));
    return time.now() - before;
  }

  int writes_by(const std::string& name) const {
    return static_cast<int>(std::ranges::count_if(
        wire.calls, [&](const call& each) { return each.is_write && each.replica == name; }));
  }

  replica* first;
  replica* second;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(elector_tests, two_replicas)

CAF_TEST(one leads and renews while the other runs its actors with writes held) {
  const auto acquired = *record();
  paint("a", "green");
  run_for(10min);
  CAF_CHECK(leader() == first);
  CAF_CHECK_EQUAL(record()->holder, first->name);
  CAF_CHECK_EQUAL(record()->acquired_at, acquired.acquired_at);
  CAF_CHECK_EQUAL(record()->transitions, 0);
  CAF_CHECK_GREATER(record()->renewed_at, acquired.renewed_at);
  CAF_CHECK_GREATER(second->actor(id("a")).reconciles, 1U);
  CAF_CHECK_EQUAL(writes_by(second->name), 0);
}

CAF_TEST(after a kill the standby waits out the lease and then makes the held write) {
  kill(*first);
  paint("a", "green");
  const auto took = wait_for_second();
  CAF_CHECK(took >= 13s && took <= 15100ms);
  run_for(100ms);
  CAF_CHECK_EQUAL(kubernetes.find<widget>(key("a"))->status, "green");
  CAF_CHECK_EQUAL(record()->transitions, 1);
}

CAF_TEST(a leader that steps down lets its write finish and then frees the lease) {
  wire.disturb("save status", {.there = 500ms});
  paint("a", "green");
  run_for(10ms);
  terminate(*first);
  const auto took = wait_for_second();
  CAF_CHECK(took > 400ms && took < 600ms);
  CAF_CHECK_EQUAL(kubernetes.find<widget>(key("a"))->status, "green");
}

CAF_TEST(a release that comes while the standby is reading is not missed) {
  wire.decide = [&](const call& sent) {
    return sent.replica == second->name && sent.mentions("get Lease") ? fate{.back = 100ms}
                                                                      : fate{};
  };
  const auto reads = wire.count("get Lease");
  run_until([&] { return wire.count("get Lease") > reads; });
  run_for(10ms);
  terminate(*first);
  CAF_CHECK(wait_for_second() < 300ms);
}

CAF_TEST(a standby that steps down leaves the lease alone) {
  const auto name = second->name;
  terminate(*second);
  run_for(10s);
  CAF_CHECK_EQUAL(replicas.size(), 1U);
  CAF_CHECK_EQUAL(record()->transitions, 0);
  CAF_CHECK(std::ranges::none_of(
      wire.calls, [&](const call& each) { return each.replica == name && each.mentions("save"); }));
}

CAF_TEST(a leader frozen past its lease writes nothing on waking) {
  first->is_frozen = true;
  wire.disturb("save status", {.there = 10s});
  paint("a", "green");
  wait_for_second();
  const auto before = writes_by(first->name);
  first->is_frozen = false;
  run_for(1min);
  CAF_CHECK_EQUAL(writes_by(first->name), before);
  CAF_CHECK(leader() == second);
}

CAF_TEST(a leader that cannot renew stops before anyone else can start) {
  wire.decide = [&](const call& sent) {
    return sent.replica == first->name && sent.mentions("Lease") ? refused(fault::unreachable)
                                                                 : fate{};
  };
  run_for(10s);
  CAF_CHECK(leader() == nullptr);
  CAF_CHECK(!first->tree().problems().empty());
  CAF_CHECK(wait_for_second() >= 3s);
}

CAF_TEST(the deadline counts from sending a renewal and not from its answer) {
  wire.decide = [&, is_first = true](const call& sent) mutable {
    if (sent.replica != first->name || !sent.mentions("Lease"))
      return fate{};
    return std::exchange(is_first, false) ? fate{.back = 4s} : refused(fault::unreachable);
  };
  const auto renewed_at = record()->renewed_at;
  run_until([&] { return record()->renewed_at != renewed_at; });
  run_for(10s);
  CAF_CHECK(leader() == nullptr);
}

CAF_TEST(a standby whose watch is broken takes over only when it has caught up) {
  const auto mended_at = time.now() + 40s;
  wire.decide = [&](const call& sent) {
    return sent.mentions("Widget") && time.now() < mended_at ? refused(fault::unreachable) : fate{};
  };
  kubernetes.end_watches(failure{fault::unreachable, "cut off"});
  run_for(1s);
  terminate(*first);
  wait_for_second();
  CAF_CHECK(time.now() >= mended_at);
  CAF_CHECK(second->tree().problems().empty());
}

CAF_TEST(a watch that stays broken does not leave the cluster leaderless) {
  wire.disturb("list Widget", refused(fault::denied), 1000);
  kubernetes.end_watches(failure{fault::denied, "forbidden"});
  run_for(1s);
  terminate(*first);
  const auto took = wait_for_second();
  CAF_CHECK(took >= 90s && took < 95s);
}

CAF_TEST(a leader that cannot watch yields within 30 seconds to a standby that can) {
  for (const std::string refused_calls : {"Widget", "watch Widget"}) {
    const auto* blind = leader();
    wire.decide = [&](const call& sent) {
      return sent.replica == blind->name && sent.mentions(refused_calls)
                 ? refused(fault::unavailable)
                 : fate{};
    };
    after_each_step = [this] {
      CAF_REQUIRE(!first->tree().is_leader() || !second->tree().is_leader());
    };
    kubernetes.end_watches(failure{fault::unavailable, "broken"});
    CAF_CHECK(run_until([&] { return leader() != nullptr && leader() != blind; }, 30s));
    wire.decide = [](const call&) { return fate{}; };
    run_for(5min);
    CAF_CHECK(leader() != blind);
  }
}

CAF_TEST(a leader goes on leading while no standby can watch either) {
  kubernetes.hold_events(widget::type);
  CAF_CHECK(!run_until([&] { return leader() != first; }, 10min));
  CAF_CHECK(record()->seeks_successor);
  kubernetes.release_events(widget::type);
  run_for(1min);
  CAF_CHECK(!record()->seeks_successor);
}

CAF_TEST(the times in the lease are never compared with the clock) {
  kill(*first);
  kubernetes.touch<lease>(lease_key, [](lease& changed) {
    changed.holder = "someone-with-a-slow-clock";
    changed.renewed_at = "1970-01-01T00:00:00.000000Z";
    changed.lasts = 40s;
  });
  const auto took = wait_for_second();
  CAF_CHECK(took >= 40s && took < 41s);
}

CAF_TEST(deleting the lease never makes two leaders) {
  kubernetes.remove(lease::type, lease_key);
  CAF_CHECK(
      !run_until([&] { return first->tree().is_leader() && second->tree().is_leader(); }, 1min));
  CAF_REQUIRE(leader() != nullptr);
  CAF_CHECK_EQUAL(record()->holder, leader()->name);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace elector_suite
