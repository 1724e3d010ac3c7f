#define CAF_SUITE object_actor
#include "test/support/testing.hpp"

#include "test/actors/world/widget.hpp"

namespace object_actor_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

task<outcome> take_ten_seconds(context& self) {
  self.step(step_kind::wait, "think");
  co_return co_await self.sleep(10s);
}

task<outcome> end_with(outcome ending) {
  co_return ending;
}

task<outcome> report_every_second(context& self) {
  co_await workshop::report_colour(self);
  co_return again_after(1s);
}

/// The widget `reader` looks at the red ones while it is blue itself.
task<outcome> read_red_ones(context& self, std::vector<std::size_t>& counts) {
  if (self.subject_key().name != "reader" || self.subject<widget>()->colour != "blue")
    co_return done{};
  const auto red = co_await self.select<widget>(index_key("colour", "red"));
  counts.push_back(red.to_vector().size());
  co_return done{};
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(object_actor_tests, workshop)

CAF_TEST(events during a reconcile collapse into one more that starts when it has ended) {
  behaviour = take_ten_seconds;
  add("a");
  auto& process = open();
  for (const auto* colour : {"green", "blue", "pink"}) {
    paint("a", colour);
    run_for(1s);
  }
  run_for(1min);
  CAF_REQUIRE_EQUAL(reconciles("a"), 2);
  CAF_CHECK(starts["a"][1] - starts["a"][0] == 10s);

  const auto timeline = process.actor(id("a")).timeline;
  CAF_CHECK_EQUAL(timeline.at(1)->triggers.items.size(), 3U);
  CAF_CHECK_EQUAL(timeline.at(1)->steps.items.at(0).name, "think");
  CAF_CHECK(timeline.at(0)->end <= timeline.at(1)->start);

  paint("a", "grey");
  run_for(1min);
  CAF_CHECK_EQUAL(reconciles("a"), 3);
}

CAF_TEST(after heavy work it rests so that a burst of events shares one reconcile) {
  behaviour = [this](context& /*self*/) {
    keep_busy(20ms);
    return end_with({});
  };
  add("a");
  open();
  run_for(1min);
  const auto began = time.now();
  for (int count = 0; count < 20; ++count) {
    paint("a", std::to_string(count));
    run_for(1ms);
  }
  run_for(1min);
  CAF_CHECK(starts["a"].at(1) - began < 5ms);
  CAF_CHECK_EQUAL(reconciles("a"), 3);
}

CAF_TEST(so it does while it goes on waiting for something but not after the first wait) {
  add("a");
  open();
  behaviour = [this](context& /*self*/) {
    keep_busy(20ms);
    return end_with(waiting_for("a report"));
  };
  for (int count = 0; count < 20; ++count) {
    paint("a", std::to_string(count));
    run_for(1ms);
  }
  run_for(1min);
  CAF_CHECK(starts["a"].at(2) - starts["a"].at(1) < 40ms);
  CAF_CHECK_EQUAL(reconciles("a"), 4);
}

CAF_TEST(a waiting reconcile delays no other object) {
  behaviour = take_ten_seconds;
  for (int index = 0; index < 200; ++index)
    add(std::to_string(index));
  auto& process = open();
  CAF_CHECK_EQUAL(starts.size(), 200U);
  run_for(10s);
  for (const auto& actor : process.tree().actors().of_kind("Widget"))
    CAF_CHECK(actor.state == actor_state::idle);
}

CAF_TEST(its own write causes exactly one more reconcile) {
  behaviour = report_colour;
  open();
  add("a");
  run_for(1min);
  CAF_CHECK_EQUAL(reconciles("a"), 2);
  CAF_CHECK_EQUAL(wire.count("save status Widget"), 1);
  CAF_CHECK_EQUAL(wire.count("get Widget"), 0);
}

CAF_TEST(a reconcile sees the last write though the cache lags) {
  std::vector<std::string> seen;
  behaviour = [&](context& self) {
    seen.push_back(self.subject<widget>()->status);
    kubernetes.hold_events(widget::type);
    return report_every_second(self);
  };
  open();
  add("a");
  run_for(2500ms);
  CAF_CHECK_EQUAL(seen, (std::vector<std::string>{"", "red", "red"}));
  CAF_CHECK_EQUAL(wire.count("save status Widget"), 1);
}

CAF_TEST(a late event from before a conflict does not take the object back in time) {
  std::vector<std::string> seen;
  behaviour = [&](context& self) {
    seen.push_back(self.subject<widget>()->colour + "/" + self.subject<widget>()->status);
    return report_colour(self);
  };
  open();
  wire.disturb("save status", {.there = 1s});
  add("a");
  run_for(10ms);
  kubernetes.event_lag = [] { return 5s; };
  paint("a", "green");
  paint("a", "blue");
  run_for(1min);

  CAF_CHECK_EQUAL(kubernetes.find<widget>(key("a"))->status, "blue");
  CAF_REQUIRE_GREATER(seen.size(), 2U);
  CAF_CHECK_EQUAL(seen[1], "blue/");
  CAF_CHECK(std::all_of(seen.begin() + 2, seen.end(),
                        [](const auto& each) { return each == "blue/blue"; }));
}

CAF_TEST(a write whose reply is lost is seen by the next reconcile) {
  behaviour = report_colour;
  open();
  wire.disturb("save status", {.loses_reply = true});
  add("a");
  run_until([&] { return reconciles("a") == 1; });
  kubernetes.hold_events(widget::type);
  run_for(1min);
  CAF_CHECK_EQUAL(reconciles("a"), 2);
  CAF_CHECK_EQUAL(wire.count("save status Widget"), 1);
}

CAF_TEST(a requeue comes after its delay and an event in between replaces it) {
  behaviour = [](context&) { return end_with(again_after(30s)); };
  add("a");
  open();
  run_for(40s);
  paint("a", "green");
  run_for(45s);
  CAF_REQUIRE_EQUAL(reconciles("a"), 4);
  CAF_CHECK(starts["a"][1] - starts["a"][0] == 30s);
  CAF_CHECK(starts["a"][3] - starts["a"][2] == 30s);
}

CAF_TEST(failures back off with jitter up to a cap and each object has its own pace) {
  behaviour = [](context&) { return end_with(failure{fault::rejected, "no"}); };
  add("a");
  add("b");
  auto& process = open();
  run_for(10min);

  duration least = 250ms;
  for (std::size_t index = 1; index < starts["a"].size(); ++index) {
    const auto pause = starts["a"][index] - starts["a"][index - 1];
    CAF_CHECK(pause >= least && pause <= 2 * least);
    least = std::min<duration>(2 * least, 30s);
  }
  CAF_CHECK(least == 30s);
  CAF_CHECK(starts["a"] != starts["b"]);
  const auto facts = process.actor(id("a"));
  CAF_CHECK(facts.state == actor_state::backing_off);
  CAF_CHECK_EQUAL(facts.last_error, "no");
  CAF_CHECK_EQUAL(facts.timeline.size(), starts["a"].size());
}

CAF_TEST(only what a reconcile read wakes it and only until it stops reading) {
  std::vector<std::size_t> counts;
  behaviour = [&](context& self) { return read_red_ones(self, counts); };
  add("reader", "blue");
  add("a", "red");
  add("b", "green");
  open();
  paint("b", "pink");
  run_for(1s);
  CAF_CHECK_EQUAL(counts, (std::vector<std::size_t>{1}));
  CAF_CHECK_EQUAL(reconciles("a"), 1);

  paint("b", "red");
  run_for(1s);
  paint("a", "green");
  run_for(1s);
  CAF_CHECK_EQUAL(counts, (std::vector<std::size_t>{1, 2, 1}));

  paint("reader", "grey");
  run_for(1s);
  const auto before = reconciles("reader");
  paint("a", "red");
  run_for(1s);
  CAF_CHECK_EQUAL(reconciles("reader"), before);
}

CAF_TEST(the registry shows the mailbox of an actor that cannot run) {
  add("a");
  auto& process = open();
  CAF_CHECK_EQUAL(process.actor("Watcher/Widget").mailbox, 0);
  process.is_frozen = true;
  paint("a", "green");
  run_for(1s);
  CAF_CHECK_EQUAL(process.actor("Watcher/Widget").mailbox, 1);
  process.is_frozen = false;
  run_for(1s);
  CAF_CHECK_EQUAL(process.actor("Watcher/Widget").mailbox, 0);
  CAF_CHECK_EQUAL(process.actor(id("a")).parent, "Supervisor/Widget");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace object_actor_suite
