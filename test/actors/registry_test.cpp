#define CAF_SUITE registry
#include "test/unit/support/checks.hpp"

#include "actors/runtime/connections.hpp"
#include "test/actors/world/widget.hpp"

namespace registry_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

namespace {

task<outcome> hang(context& self) {
  self.step(step_kind::wait, "hang");
  co_return co_await self.sleep(1h);
}

task<outcome> crash(context& /*self*/) {
  throw std::runtime_error{"too dark"};
  co_return done{};
}

task<outcome> follow_blue(context& self) {
  co_await self.select<widget>(index_key("colour", "blue"));
  co_await self.find<widget>({"shop", "absent"});
  co_return done{};
}

strings outcomes_of(const history& past, history::owner actor) {
  strings outcomes;
  for (const auto& record : past.of(actor))
    outcomes.push_back(record->outcome);
  return outcomes;
}

} // namespace

CAF_TEST(an actor keeps only its newest reconciles) {
  history past;
  for (std::size_t number = 0; number < 100; ++number)
    past.add(&past, {.outcome = std::to_string(number)});
  CHECK_EQUAL(past.of(&past).size(), history::reconciles_per_actor);
  CHECK_EQUAL(outcomes_of(past, &past).front(), "68");
  CHECK_EQUAL(outcomes_of(past, &past).back(), "99");
}

CAF_TEST(a write outlasts the reconciles that wrote nothing) {
  history past;
  past.add(&past, {.outcome = "write", .weight = significance::notable});
  for (std::size_t number = 0; number < 100; ++number)
    past.add(&past, {.outcome = std::to_string(number)});
  const auto kept = past.of(&past);
  CHECK_EQUAL(kept.size(), history::reconciles_per_actor);
  CHECK_EQUAL(kept.at(0)->outcome, "write");
  CHECK_EQUAL(kept.at(1)->outcome, "69");
  CHECK_EQUAL(kept.at(1)->left_out_before, 69U);
}

CAF_TEST(a full history drops the oldest of any actor) {
  history past{100'000};
  std::array<int, 1000> actors{};
  for (const auto& actor : actors) {
    past.add(&actor, {.outcome = std::string(1000, 'x')});
    CAF_REQUIRE(past.bytes() <= past.limit_bytes());
  }
  CAF_CHECK(past.bytes() > 90'000);
  CAF_CHECK(past.of(&actors.front()).empty());
  CHECK_EQUAL(past.of(&actors.back()).size(), 1U);

  for (const auto& actor : actors)
    past.forget(&actor);
  CHECK_EQUAL(past.bytes(), 0U);
}

CAF_TEST_FIXTURE_SCOPE(registry_tests, workshop)

CAF_TEST(a long read sees every actor once) {
  for (int number = 0; number < 200; ++number)
    add(std::to_string(number));
  std::set<std::string> ids;
  const auto listed = open().tree().actors().of_kind("Widget");
  for (const auto& actor : listed)
    ids.insert(actor.id);
  CHECK_EQUAL(listed.size(), 200U);
  CHECK_EQUAL(ids.size(), 200U);
}

CAF_TEST(the history of an actor goes with it) {
  add("a");
  const auto& past = open().tree().actors().past();
  CAF_CHECK(past.bytes() > 0);
  kubernetes.remove(widget::type, key("a"));
  run_for(1s);
  CHECK_EQUAL(past.bytes(), 0U);
}

CAF_TEST(a stuck actor shows its step and the events that wait) {
  behaviour = hang;
  add("a");
  auto& process = open();
  for (int edit = 0; edit < 30; ++edit)
    paint("a", "blue");
  run_for(1s);
  const auto stuck = process.actor(id("a"));
  CAF_CHECK(!stuck.timeline.back()->end);
  CHECK_EQUAL(stuck.timeline.back()->steps.items.at(0).name, "hang");
  CHECK_EQUAL(stuck.queued.size(), first_few<trigger>::most);

  run_for(1h);
  const auto later = process.actor(id("a"));
  CAF_CHECK(later.queued.empty());
  CHECK_EQUAL(later.timeline.back()->triggers.left_out, 30 - first_few<trigger>::most);
}

CAF_TEST(connections follow from what was read) {
  behaviour = follow_blue;
  add("a");
  add("b", "blue");
  const auto& actors = open().tree().actors();
  CAF_CHECK(
      (connections_of(actors, id("a")).depends_on
       == links{{id("b"), {"Widget colour=blue"}}, {"Watcher/Widget", {"Widget shop/absent"}}}));
  CHECK_EQUAL(keys_of(connections_of(actors, id("b")).dependents), strings{id("a")});
  CHECK_EQUAL(keys_of(connections_of(actors, "Watcher/Widget").dependents),
              strings{id("a"), id("b")});

  paint("b", "red");
  run_for(1s);
  CAF_CHECK(connections_of(actors, id("b")).dependents.empty());
  CAF_CHECK(connections_of(actors, "Widget/shop").depends_on.empty());
}

CAF_TEST(an order to reconcile forces one reconcile) {
  std::vector<bool> forced;
  behaviour = [&](context& self) {
    forced.push_back(self.is_forced());
    return do_nothing(self);
  };
  add("a");
  auto& process = open();
  process.tree().reconcile_now(process.actor(id("a")));
  run_for(1s);
  paint("a", "blue");
  run_for(1s);
  CAF_CHECK((forced == std::vector{false, true, false}));
}

CAF_TEST(an order to restart frees a stuck actor and counts as no crash) {
  behaviour = hang;
  add("a");
  auto& process = open();
  for (int round = 0; round < 6; ++round) {
    process.tree().restart(process.actor(id("a")));
    process.tree().restart(process.actor(id("a")));
    run_for(1s);
  }
  const auto facts = process.actor(id("a"));
  CAF_CHECK(facts.restarts >= 6U);
  CAF_CHECK(facts.state == actor_state::reconciling);
  CHECK_EQUAL(facts.recent_crashes, 0);
  CHECK_EQUAL(facts.timeline.front()->outcome, "stopped");
}

CAF_TEST(an order cuts a wait for a restart short and only one actor results) {
  behaviour = crash;
  add("a");
  auto& process = start();
  run_until([&] {
    const auto facts = process.tree().actors().find(id("a"));
    return facts && facts->state == actor_state::restarting;
  });
  behaviour = do_nothing;
  process.tree().restart(process.actor(id("a")));
  run_for(1min);
  CHECK_EQUAL(process.actor(id("a")).restarts, 1U);
  CHECK_EQUAL(reconciles("a"), 2);
}

CAF_TEST(an order lifts a quarantine) {
  behaviour = crash;
  add("a");
  auto& process = open();
  run_for(1min);
  CAF_REQUIRE(process.actor(id("a")).state == actor_state::quarantined);
  behaviour = do_nothing;
  process.tree().restart(process.actor(id("a")));
  run_for(1s);
  CAF_CHECK(process.actor(id("a")).state == actor_state::idle);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace registry_suite
