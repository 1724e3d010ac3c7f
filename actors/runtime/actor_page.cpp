#include "actors/runtime/actor_page.hpp"

#include <utility>

namespace troupe {

void actor_page::set_state(actor_state state) {
  edit([&](actor_facts& facts) { facts.state = state; });
}

void actor_page::set_wiring(wiring present) {
  const std::scoped_lock lock{mutex_};
  std::swap(wiring_, present);
}

void actor_page::note_error(std::string error) {
  edit([&](actor_facts& facts) {
    facts.last_error = std::move(error);
    ++facts.errors;
  });
}

void actor_page::note_trigger(trigger cause) {
  const std::scoped_lock lock{mutex_};
  queued_.add(std::move(cause));
}

void actor_page::begin_reconcile(wall_time now) {
  edit([&](actor_facts& facts) {
    running_ = std::make_unique<reconcile_record>(
        reconcile_record{.start = now, .triggers = std::exchange(queued_, {})});
    facts.state = actor_state::reconciling;
    facts.reconciling_since = now;
    facts.next_retry.reset();
    ++facts.reconciles;
  });
}

void actor_page::begin_step(reconcile_step step) {
  const std::scoped_lock lock{mutex_};
  if (running_)
    running_->steps.add(std::move(step));
}

void actor_page::end_reconcile(wall_time now, std::string outcome, bool has_failed) {
  const std::scoped_lock lock{mutex_};
  const auto ended = std::move(running_);
  if (!ended)
    return;
  ended->end = now;
  ended->outcome = std::move(outcome);
  ended->has_failed = has_failed;
  facts_.reconciling_since.reset();
  facts_.last_reconcile_took = now - ended->start;
  past_->add(this, std::move(*ended));
}

actor_facts actor_page::summary() const {
  const std::scoped_lock lock{mutex_};
  auto facts = facts_;
  facts.mailbox = mailbox;
  return facts;
}

actor_facts actor_page::read() const {
  const std::scoped_lock lock{mutex_};
  auto facts = facts_;
  facts.mailbox = mailbox;
  facts.queued = queued_.items;
  facts.timeline = past_->of(this);
  if (running_)
    facts.timeline.push_back(share(*running_));
  return facts;
}

wiring actor_page::read_wiring() const {
  const std::scoped_lock lock{mutex_};
  return wiring_;
}

} // namespace troupe
