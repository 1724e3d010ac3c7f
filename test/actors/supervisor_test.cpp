#define CAF_SUITE supervisor
#include "test/support/testing.hpp"

#include "test/actors/world/widget.hpp"

namespace supervisor_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

/// It throws after a wait, so that the exception has to cross a suspension.
task<outcome> crash_if_black(context& self) {
  std::ignore = co_await self.sleep(1ms);
  if (self.subject<widget>()->colour == "black")
    throw std::runtime_error{"too dark"};
  co_return done{};
}

task<outcome> hang(context& self) {
  co_return co_await self.sleep(1h);
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(supervisor_tests, workshop)

CAF_TEST(a crashed actor is restarted and reads its object afresh) {
  behaviour = crash_if_black;
  add("a", "black");
  auto& process = start();
  run_until([&] { return !log.empty() && log.back().ends_with("crashed: too dark"); });
  kubernetes.hold_events(widget::type);
  paint("a", "red");
  run_for(1min);

  const auto facts = process.actor(id("a"));
  CAF_CHECK(facts.state == actor_state::idle);
  CAF_CHECK_EQUAL(facts.restarts, 1U);
  CAF_CHECK_EQUAL(facts.last_error, "too dark");
  CAF_CHECK_EQUAL(facts.timeline.front()->outcome, "crashed");
}

CAF_TEST(five crashes bring a quarantine that only a change of spec lifts) {
  behaviour = crash_if_black;
  add("a", "black");
  add("b");
  auto& process = open();
  run_for(1h);
  CAF_CHECK_EQUAL(reconciles("a"), 5);
  CAF_CHECK(process.actor(id("a")).state == actor_state::quarantined);
  CAF_CHECK_EQUAL(process.actor(id("b")).restarts, 0U);
  CAF_REQUIRE_EQUAL(kubernetes.events.size(), 1U);
  CAF_CHECK(kubernetes.events[0].ends_with("quarantined after 5 crashes: too dark"));

  kubernetes.touch<widget>(key("a"), [](widget& changed) { changed.status = "poked"; });
  run_for(1min);
  CAF_CHECK_EQUAL(reconciles("a"), 5);

  paint("a", "red");
  run_for(1min);
  CAF_CHECK_EQUAL(reconciles("a"), 6);
  CAF_CHECK(process.actor(id("a")).state == actor_state::idle);
}

CAF_TEST(crashes that are far apart do not add up) {
  int calls = 0;
  behaviour = [&](context& self) {
    return ++calls % 2 == 1 ? throw std::runtime_error{"again"} : do_nothing(self);
  };
  add("a");
  auto& process = open();
  for (int round = 0; round < 8; ++round) {
    run_for(11min);
    paint("a", std::to_string(round));
  }
  run_for(1min);
  CAF_CHECK_EQUAL(process.actor(id("a")).restarts, 9U);
  CAF_CHECK(kubernetes.events.empty());
}

CAF_TEST(an object that cannot be decoded is quarantined alone) {
  add("a");
  add("b");
  kubernetes.touch<widget>(key("a"),
                           [](widget& changed) { changed.unreadable = "colour is not a string"; });
  auto& process = open();
  run_for(1min);
  CAF_CHECK(process.actor(id("a")).state == actor_state::quarantined);
  CAF_CHECK_EQUAL(reconciles("a"), 0);
  CAF_CHECK_EQUAL(reconciles("b"), 1);
}

CAF_TEST(deleting an object ends its actor in the middle of a wait) {
  behaviour = hang;
  add("a");
  auto& process = open();
  kubernetes.remove(widget::type, key("a"));
  run_for(1s);
  CAF_CHECK(!process.tree().actors().find(id("a")));
  run_for(2h);
  CAF_CHECK_EQUAL(reconciles("a"), 1);
}

CAF_TEST(an object recreated between two lists gets a new actor that inherits nothing) {
  behaviour = crash_if_black;
  add("a", "black");
  auto& process = open();
  run_for(1min);
  CAF_REQUIRE(process.actor(id("a")).state == actor_state::quarantined);

  kubernetes.hold_events(widget::type);
  kubernetes.remove(widget::type, key("a"));
  add("a");
  kubernetes.end_watches(failure{fault::expired, "too old"});
  run_for(1min);
  const auto facts = process.actor(id("a"));
  CAF_CHECK(facts.state == actor_state::idle);
  CAF_CHECK_EQUAL(facts.reconciles, 1U);
  CAF_CHECK_EQUAL(facts.restarts, 0U);
  CAF_CHECK_EQUAL(facts.last_error, "");
  CAF_CHECK_EQUAL(process.actor("Board/Quarantine").objects, 0U);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace supervisor_suite
