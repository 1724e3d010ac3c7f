// The leader elector competes for a Lease by client-go's rules, and opens the fence while it holds
// it. It never compares the Lease's times with its own clock, only how long ago it saw a change.

#include "actors/runtime/actor_base.hpp"
#include "actors/runtime/runtime.hpp"

#include <caf/scheduler/abstract_coordinator.hpp>

#include <algorithm>

namespace troupe {
namespace {

constexpr duration longest_wait_for_writes = 3s;
constexpr duration longest_release = 5s;
constexpr duration writes_poll = 10ms;
constexpr duration pause_between_watches = 250ms;
constexpr int release_attempts = 3;
/// Longer than a watcher's longest pause, so that one that can recover will have.
constexpr duration longest_wait_for_caches = 90s;
/// A leader that cannot watch for this long looks for a successor.
constexpr duration longest_blindness = 10s;

bool same_record(const lease& one, const lease& other) {
  return std::tie(one.holder, one.lasts, one.acquired_at, one.renewed_at, one.transitions)
         == std::tie(other.holder, other.lasts, other.acquired_at, other.renewed_at,
                     other.transitions);
}

bool is_behind(const actor_facts& watcher) {
  return watcher.last_contact && (watcher.state == actor_state::backing_off || watcher.blind_since);
}

class elector final : public actor_base<elector_actor> {
public:
  using actor_base::actor_base;

  behavior_type make_behavior() override {
    run_in_background(campaign());
    run_in_background(watch_lease());
    return {handler<&elector::on_continuation>(), handler<&elector::on_wake_after_term>(),
            handler<&elector::on_stop>()};
  }

  void on_exit() override {
    fence().resign();
    sleepers_.clear();
    actor_base::on_exit();
  }

private:
  void on_wake_after_term(wake_after_term& request) {
    if (request.term != fence().current_term())
      tell(request.sleeper, term_changed{});
    else
      sleepers_[request.sleeper.address()] = request.term;
  }

  void on_stop(stop& /*unused*/) {
    is_stopping_ = true;
    fence().resign();
    alarm_.answer(done{});
    home().post_after(longest_release, [this] { quit(); });
  }

  // -- Taking and keeping the lease ---------------------------------------------------------------

  task<done> campaign() {
    while (!is_stopping_) {
      has_news_ = false;
      const auto tried = co_await acquire_or_renew();
      report(tried);
      wake_sleepers();
      if (is_stopping_)
        break;
      // News may have come while the attempt was under way.
      if (tried && has_news_)
        continue;
      std::ignore = co_await nap(tried ? next_attempt_in() : pause_after(tried.error()));
    }
    co_await release();
    quit();
    co_return done{};
  }

  task<result<done>> acquire_or_renew() {
    if (!is_ours() || is_stale_) {
      const auto found = co_await read_lease();
      if (!found)
        co_return found.error();
    }
    if (is_stopping_)
      co_return done{};
    if (is_ours() && seen_->has_successor && is_blind()) {
      write_log(log_level::warning, "this replica cannot watch, so it gives way to one that can");
      fence().resign();
      co_return co_await release();
    }
    if (!is_ours() && !may_take_over())
      co_return co_await offer_to_succeed();

    // The others start their clocks no earlier than this.
    const auto sent_at = monotonic_now();
    const auto saved = co_await save(claimed());
    if (saved && !is_stopping_)
      fence().lead_until(sent_at + election().renew_deadline);
    co_return saved;
  }

  /// A replica whose watches are broken would undo whatever it has missed, so it leaves the lease
  /// to the others for a while. In the end, though, a leader that is behind is better than none.
  bool may_take_over() const {
    const auto free_for = monotonic_now() - held_by_other_until_;
    return free_for >= longest_wait_for_caches
           || (free_for >= 0s && std::ranges::none_of(watchers(), is_behind));
  }

  /// A leader gives way only to a standby that has asked. If all are blind to one kind, it is
  /// better that one goes on with the rest.
  task<result<done>> offer_to_succeed() {
    const auto sees = [](const actor_facts& watcher) {
      return watcher.state == actor_state::idle && !watcher.blind_since;
    };
    if (!seen_ || !seen_->seeks_successor || seen_->has_successor
        || !std::ranges::all_of(watchers(), sees))
      co_return done{};
    auto record = *seen_;
    record.has_successor = true;
    co_return co_await save(record);
  }

  bool is_blind() const {
    return std::ranges::any_of(watchers(), [this](const actor_facts& watcher) {
      return watcher.blind_since && monotonic_now() - *watcher.blind_since >= longest_blindness;
    });
  }

  std::vector<actor_facts> watchers() const { return environment()->actors->of_kind("Watcher"); }

  lease claimed() const {
    auto record = seen_ ? *seen_ : lease{};
    record.meta.key = election().lease;
    record.renewed_at = to_micro_timestamp(options().wall_clock());
    record.lasts = election().lease_duration;
    record.seeks_successor = is_blind();
    record.has_successor = false;
    if (!is_ours()) {
      record.holder = election().identity;
      record.acquired_at = record.renewed_at;
      record.transitions += seen_ ? 1 : 0;
    }
    return record;
  }

  /// Wakes the actors whose term has changed, and forgets those that have ended.
  void wake_sleepers() {
    std::erase_if(sleepers_, [term = fence().current_term()](const auto& entry) {
      const auto sleeper = caf::actor_cast<object_actor>(entry.first);
      if (sleeper && entry.second != term)
        tell(sleeper, term_changed{});
      return !sleeper || entry.second != term;
    });
  }

  duration next_attempt_in() {
    const auto until_free = held_by_other_until_ - monotonic_now();
    if (is_ours() || until_free < 0s)
      return election().retry_period;
    return std::min(jittered(election().retry_period, rng()), until_free);
  }

  duration pause_after(const failure& why) const {
    return why.kind == fault::conflict ? election().retry_period / 10 : election().retry_period;
  }

  /// A sleep that news of the lease, or a stop, cuts short.
  reply<done> nap(duration longest) {
    alarm_ = {};
    home().post_after(longest, [alarm = alarm_] { alarm.answer(done{}); });
    return alarm_.get_reply();
  }

  void report(const result<done>& tried) {
    const bool is_failing = !tried && tried.error().kind != fault::conflict;
    if (is_failing) {
      write_log(log_level::warning, "cannot reach the lease: " + to_string(tried.error()));
      stats().note_error(to_string(tried.error()));
    }
    stats().set_state(is_failing ? actor_state::backing_off : actor_state::idle);
    const auto term = fence().current_term();
    if (term != std::exchange(reported_term_, term))
      write_log(log_level::info, term != 0 ? "leading as " + election().identity
                                           : "no longer leading; writes are held");
  }

  // -- Giving it up -------------------------------------------------------------------------------

  task<done> release() {
    const auto give_up_at = monotonic_now() + longest_wait_for_writes;
    while (fence().has_writes_in_flight() && monotonic_now() < give_up_at)
      std::ignore = co_await sleep_on(home(), writes_poll);
    for (int attempt = 0; attempt < release_attempts; ++attempt) {
      const auto found = co_await read_lease();
      if (!found || !is_ours())
        break;
      auto record = claimed();
      record.holder.clear();
      record.seeks_successor = false;
      record.lasts = 1s;
      const auto saved = co_await save(record);
      if (!saved.failed_with(fault::conflict))
        break;
    }
    co_return done{};
  }

  // -- Knowing the lease --------------------------------------------------------------------------

  task<result<done>> read_lease() {
    const auto found = co_await options().election_api->get(lease::type, election().lease);
    if (!found && !found.failed_with(fault::not_found))
      co_return found.error();
    see(found ? *found : nullptr);
    co_return done{};
  }

  task<result<done>> save(lease record) {
    const auto saved = co_await options().election_api->save_lease(std::move(record));
    is_stale_ = true;
    if (!saved)
      co_return saved.error();
    see(*saved);
    co_return done{};
  }

  void see(const shared<object>& stored) {
    const auto record = std::static_pointer_cast<const lease>(stored);
    // A holder goes on writing until it notices that its lease was deleted, so that is waited out.
    if (record && (!seen_ || !same_record(*seen_, *record))) {
      show_change(*record);
      const bool is_free = record->holder.empty() || record->holder == election().identity;
      held_by_other_until_ = monotonic_now() + (is_free ? 0s : record->lasts);
    }
    seen_ = record;
    is_stale_ = false;
    shown_.seen = record;
    stats().edit([&](actor_facts& facts) { facts.shown = share(shown_); });
    if (seen_ && !is_ours())
      fence().resign();
  }

  /// For the console. `seen_` is still the record before `next`.
  void show_change(const lease& next) {
    if (next.holder.empty())
      return;
    const auto now = options().wall_clock();
    if (const auto former = std::exchange(shown_.last_holder, next.holder);
        !former.empty() && former != next.holder)
      shown_.last_failover = {now, former, next.holder, why_lease_was_free(now)};
    // The holder's own deadline is not in the Lease, so it is taken to be in proportion to ours.
    const auto deadline =
        election().renew_deadline * next.lasts.count() / election().lease_duration.count();
    shown_.leads_until = now + deadline;
  }

  failover::cause why_lease_was_free(wall_time now) const {
    if (seen_ && seen_->holder.empty())
      return failover::cause::released;
    // A standby that was cut off has missed whatever happened meanwhile.
    const bool has_watched = is_ours() || stats().summary().state != actor_state::backing_off;
    return has_watched && now >= shown_.leads_until ? failover::cause::expired
                                                    : failover::cause::unknown;
  }

  task<done> watch_lease() {
    for (;;) {
      const auto ended = co_await follow_lease();
      if (!ended)
        write_log(log_level::warning,
                  "cannot watch the lease, so a takeover may be slow: " + to_string(ended.error()));
      std::ignore =
          co_await sleep_on(home(), ended ? pause_between_watches : election().retry_period);
    }
  }

  /// Events only prompt a read, so it does no harm that they may be late.
  task<result<done>> follow_lease() {
    const scope just_ours{&lease::type, election().lease.ns, election().lease.name};
    const auto listed = co_await options().election_api->list(just_ours, {});
    if (!listed)
      co_return listed.error();
    for (const auto& current : listed->objects)
      on_lease_event({watch_event::type::changed, current});

    const auto timeout = options().watch_timeout;
    const watch_request request{listed->resource_version, timeout, timeout + 5s};
    const auto stream = co_await options().election_api->watch(just_ours, request);
    if (!stream)
      co_return stream.error();
    for (;;) {
      const auto events = co_await (*stream)->next();
      if (!events)
        co_return events.error();
      if (events->empty())
        co_return done{};
      for (const auto& event : *events)
        on_lease_event(event);
    }
  }

  void on_lease_event(const watch_event& event) {
    if (event.what == watch_event::type::bookmark)
      return;
    const auto& record = static_cast<const lease&>(*event.subject);
    const bool is_own_renewal = event.what == watch_event::type::changed
                                && record.holder == election().identity && !record.has_successor;
    if (is_own_renewal)
      return;
    is_stale_ = true;
    has_news_ = true;
    alarm_.answer(done{});
  }

  bool is_ours() const { return seen_ && seen_->holder == election().identity; }
  const election_options& election() const { return options().election; }
  leadership& fence() const { return *environment()->fence; }

  /// The Lease as last read, or null if there is none.
  shared<lease> seen_;
  lease_debug_state shown_;
  bool is_stale_ = true;
  bool has_news_ = false;
  instant held_by_other_until_;
  promise<done> alarm_;
  bool is_stopping_ = false;
  leadership::term reported_term_ = 0;
  std::map<caf::actor_addr, leadership::term> sleepers_;
};

} // namespace

elector_actor spawn_elector(caf::actor_system& system, const shared<runtime_environment>& env) {
  auto identity = make_identity(env, "LeaderElector", to_string(env->options.election.lease));
  // A thread of its own, unless the scheduler is the deterministic one, keeps renewals on time.
  if (system.scheduler().detaches_utility_actors())
    return system.spawn<elector, caf::detached>(std::move(identity));
  return system.spawn<elector>(std::move(identity));
}

} // namespace troupe
