#include "actors/runtime/actor_stats.hpp"

#include <algorithm>
#include <utility>

namespace troupe {

void actor_stats::set_state(actor_state state) {
  edit([&](actor_facts& facts) { facts.state = state; });
}

void actor_stats::set_wiring(wiring present) {
  const std::scoped_lock lock{mutex_};
  std::swap(wiring_, present);
}

void actor_stats::note_error(symbol error) {
  edit([&](actor_facts& facts) {
    facts.last_error = std::move(error);
    ++facts.errors;
  });
}

void actor_stats::note_trigger(trigger cause) {
  const std::scoped_lock lock{mutex_};
  queued_.add(std::move(cause));
}

void actor_stats::reword_trigger(std::string_view cause, symbol better) {
  const std::scoped_lock lock{mutex_};
  auto& queued = queued_.items;
  const auto found = std::ranges::find(queued.rbegin(), queued.rend(), cause, &trigger::cause);
  if (found != queued.rend())
    found->cause = std::move(better);
}

void actor_stats::begin_reconcile(wall_time now, significance weight) {
  edit([&](actor_facts& facts) {
    running_ = std::make_unique<reconcile_record>(
        reconcile_record{.start = now, .triggers = std::exchange(queued_, {}), .weight = weight});
    facts.state = actor_state::reconciling;
    facts.reconciling_since = now;
    facts.next_retry.reset();
    ++facts.reconciles;
  });
}

void actor_stats::begin_step(reconcile_step step) {
  const std::scoped_lock lock{mutex_};
  if (running_)
    running_->steps.add(std::move(step));
}

void actor_stats::raise_significance(significance least) {
  const std::scoped_lock lock{mutex_};
  if (running_)
    running_->weight = std::max(running_->weight, least);
}

void actor_stats::end_reconcile(wall_time now, symbol outcome, bool has_failed) {
  const std::scoped_lock lock{mutex_};
  const auto ended = std::move(running_);
  if (!ended)
    return;
  ended->end = now;
  ended->outcome = std::move(outcome);
  ended->has_failed = has_failed;
  if (has_failed)
    ended->weight = significance::notable;
  facts_.reconciling_since.reset();
  facts_.last_reconcile_took = now - ended->start;
  past_->add(this, std::move(*ended));
}

actor_facts actor_stats::summary() const {
  const std::scoped_lock lock{mutex_};
  auto facts = facts_;
  facts.mailbox = mailbox;
  return facts;
}

actor_facts actor_stats::read() const {
  const std::scoped_lock lock{mutex_};
  auto facts = facts_;
  facts.mailbox = mailbox;
  facts.queued = queued_.items;
  facts.timeline = past_->of(this);
  if (running_)
    facts.timeline.push_back(share(*running_));
  return facts;
}

wiring actor_stats::read_wiring() const {
  const std::scoped_lock lock{mutex_};
  return wiring_;
}

} // namespace troupe
