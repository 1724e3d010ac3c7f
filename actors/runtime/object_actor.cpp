// An object actor runs one reconciler, one reconcile at a time. Its mailbox keeps running while a
// reconcile waits; what arrives meanwhile is collapsed into one more reconcile.

#include "actors/runtime/actor_base.hpp"
#include "actors/runtime/requeue_timer.hpp"
#include "actors/runtime/runtime_metrics.hpp"
#include "actors/runtime/subject_events.hpp"
#include "actors/runtime/subject_view.hpp"
#include "actors/runtime/subscriptions.hpp"

namespace troupe {
namespace {

/// Conflicts are routine, so this many in a row are retried without a pause.
constexpr int free_conflicts = 3;
/// After this many failures in a row, the others stop waiting for the actor to report.
constexpr int failures_before_report = 3;
constexpr duration predecessor_poll = 50ms;

/// After a reconcile that kept its thread this long, the next waits for a few times as long. So a
/// burst of events shares one reconcile, and a lone event waits for nothing. One that only found
/// that it must wait for a report earns no rest.
constexpr duration heavy_work = 5ms;
constexpr int rest_per_work = 3;
constexpr duration longest_rest = 250ms;

std::string describe_news(const changes& news) {
  const auto& last = news.items->back();
  const auto others = news.items->size() - 1;
  return std::string{news.type->name} + " " + to_string(last.key)
         + (last.current ? " changed" : " went")
         + (others > 0 ? ", and " + std::to_string(others) + " more" : "");
}

const char* describe_write(object_part part, const object& before, const object& after) {
  if (part == object_part::status)
    return "write status";
  if (after.meta.finalizers == before.meta.finalizers)
    return "write annotation";
  return after.meta.finalizers.size() > before.meta.finalizers.size() ? "add finalizer"
                                                                      : "remove finalizer";
}

class reconciling_actor final : public actor_base<object_actor>, private context {
public:
  reconciling_actor(caf::actor_config& config, actor_identity identity, child_spec spec)
      : actor_base(config, std::move(identity)), family_(*spec.family), key_(std::move(spec.key)) {
    if (!spec.subject)
      return;
    view_.emplace(std::move(spec.subject));
    if (spec.after_crash)
      view_->doubt();
  }

  behavior_type make_behavior() override {
    queue_reconcile("started");
    return {handler<&reconciling_actor::on_work>(),
            handler<&reconciling_actor::on_changes>(),
            handler<&reconciling_actor::on_subject_changed>(),
            handler<&reconciling_actor::on_stop>(),
            handler<&reconciling_actor::on_order>(),
            handler<&reconciling_actor::on_term_changed>()};
  }

  void on_exit() override {
    const auto env = environment();
    actor_base::on_exit();
    reconciler_.reset();
    subscriptions_.drop_all(*env, id());
  }

private:
  // -- Messages -----------------------------------------------------------------------------------

  void on_work(continuation& next) {
    working_since_ = now();
    on_continuation(next);
    worked_ += now() - working_since_;
  }

  void on_changes(changes& news) {
    if (subscriptions_.apply(news))
      queue_reconcile(describe_news(news));
  }

  void on_subject_changed(subject_changed& news) {
    const auto* const cause = events_.describe(view_->cached()->meta, news.current->meta);
    view_->cache_shows(std::move(news.current));
    queue_reconcile(cause);
  }

  void on_term_changed(term_changed& /*unused*/) {
    // The former leader may have made the held write, and the cache may not show it yet.
    if (view_)
      view_->doubt();
    queue_reconcile(environment()->fence->current_term() != 0 ? "this replica began to lead"
                                                              : "this replica stopped leading");
  }

  void on_order(order& /*unused*/) {
    is_next_forced_ = true;
    queue_reconcile("asked for in the console");
  }

  void on_stop(stop& /*unused*/) {
    stats().end_reconcile(wall_clock(), "stopped", false);
    quit();
  }

  // -- One reconcile at a time --------------------------------------------------------------------

  void queue_reconcile(symbol cause, significance weight = significance::ordinary) {
    next_weight_ = std::max(next_weight_, weight);
    stats().note_trigger({wall_clock(), std::move(cause)});
    is_queued_ = true;
    if (!std::exchange(busy_, true))
      start_when_rested();
  }

  /// It starts from the back of the mailbox, so the events that are there share the reconcile.
  void start_when_rested() {
    const auto start = [this] { run_in_background(reconcile_once()); };
    if (const auto rest = rested_at_ - now(); rest > 0s)
      home().post_after(rest, start);
    else
      home().post(start);
  }

  void begin_rest() {
    const auto work = worked_ + (now() - working_since_);
    if (work >= heavy_work)
      rested_at_ = now() + std::min(rest_per_work * work, longest_rest);
  }

  task<done> reconcile_once() {
    weight_ = std::exchange(next_weight_, significance::idle);
    stats().begin_reconcile(wall_clock(), weight_);
    is_queued_ = false;
    is_forced_ = std::exchange(is_next_forced_, false);
    timer_.cancel();
    term_ = environment()->fence->current_term();
    worked_ = {};
    const auto started = now();
    const auto ended = co_await reconcile_fresh_subject();
    record(reconciles_total, 1);
    record(reconcile_duration, to_seconds(now() - started));
    conclude(ended);
    show_wiring();
    // What is awaited is as a rule a moment away, so the first wait brings no rest.
    if (std::exchange(was_waiting_, ended.is_waiting) || !ended.is_waiting)
      begin_rest();
    busy_ = is_queued_;
    if (busy_)
      start_when_rested();
    co_return done{};
  }

  task<outcome> reconcile_fresh_subject() {
    // A predecessor may have ended with a write on its way, which no read would show yet.
    while (!reconciler_ && environment()->fence->has_writes_in_flight(own_id()))
      std::ignore = co_await sleep(predecessor_poll);
    if (view_ && view_->needs_fresh_read()) {
      const auto fresh = co_await read_subject();
      if (!fresh)
        co_return fresh.error();
    }
    // Events that arrive from here on belong to the next reconcile.
    subject_ = view_ ? view_->current() : nullptr;
    if (subject_ && !subject_->unreadable.empty())
      throw std::runtime_error{"cannot read the object: " + subject_->unreadable};
    if (!reconciler_)
      reconciler_ = family_.make_reconciler(*this);
    co_return co_await reconciler_->reconcile();
  }

  task<result<done>> read_subject() {
    step(step_kind::kubernetes, "read the object");
    auto known = view_->known_versions();
    const auto stored = co_await options().api->get(*family_.source, key_);
    if (!stored)
      co_return stored.error();
    if ((*stored)->meta.uid != view_->current()->meta.uid)
      co_return failure{fault::not_found, "another object has taken its name"};
    view_->server_shows(*stored, std::move(known));
    co_return done{};
  }

  void conclude(const outcome& ended) {
    stats().edit([&](actor_facts& facts) {
      facts.remark = ended.remark;
      facts.is_waiting = ended.is_waiting;
    });
    if (ended.error) {
      stats().end_reconcile(wall_clock(), to_string(*ended.error),
                            ended.error->kind != fault::not_leader);
      recover(*ended.error);
      return;
    }
    stats().end_reconcile(wall_clock(), ended.remark.empty() ? "done" : ended.remark, false);
    stats().set_state(actor_state::idle);
    subscriptions_.drop_unread(*environment(), id());
    retry_pause_.reset();
    conflicts_ = 0;
    stop_failing();
    if (ended.again_after)
      requeue_after(*ended.again_after);
  }

  void recover(const failure& why) {
    if (why.kind == fault::not_leader) {
      stats().set_state(actor_state::held);
      stop_failing();
      subscriptions_.drop_unread(*environment(), id());
      wake_when_term_ends();
      return;
    }
    if (why.kind == fault::conflict && ++conflicts_ <= free_conflicts) {
      queue_reconcile("conflict");
      return;
    }
    // An object that is deleted during a reconcile is no cause for alarm.
    log(why.kind == fault::not_found ? log_level::debug : log_level::warning,
        "reconcile failed: " + to_string(why), why.request_id);
    record(reconcile_errors_total, 1);
    stats().note_error(to_string(why));
    stats().set_state(actor_state::backing_off);
    requeue_after(retry_pause_.next(rng()));
    if (++failures_ == failures_before_report) {
      quarantine_report report;
      report.meta.key = quarantine_report::key_of(family_.name, key_);
      report.is_retrying = true;
      publish(std::vector{std::move(report)});
    }
  }

  void stop_failing() {
    if (std::exchange(failures_, 0) >= failures_before_report)
      publish<quarantine_report>({});
  }

  void record(const metric& family, double value) const {
    options().meter->record(family, {{"kind", family_.name}}, value);
  }

  void requeue_after(duration delay) {
    if (delay <= 0s) {
      queue_reconcile("continued", weight_);
      return;
    }
    stats().edit([&](actor_facts& facts) { facts.next_retry = wall_clock() + delay; });
    timer_.set(delay);
  }

  void on_timer() {
    if (failures_ > 0)
      queue_reconcile("retry");
    else
      queue_reconcile("timer", significance::idle);
  }

  // -- The context --------------------------------------------------------------------------------

  const object_key& subject_key() const override { return key_; }
  shared<object> current_subject() const override { return subject_; }

  bool is_outdated() const override {
    if (!view_)
      return false;
    const auto& latest = view_->cached()->meta;
    return latest.generation > subject_->meta.generation
           || (latest.deleting && !subject_->meta.deleting);
  }

  task<result<done>> save_subject(object_part part, shared<object> changed) override {
    if (!permit().is_valid())
      co_return not_leader();
    step(step_kind::kubernetes, describe_write(part, *subject_, *changed));
    std::set<std::string> replaced{changed->meta.resource_version};
    const auto stored = co_await options().api->save(*family_.source, changed, part, permit());
    if (!stored) {
      view_->doubt();
      co_return stored.error();
    }
    subject_ = *stored;
    if (!replaced.contains(subject_->meta.resource_version))
      note_own_write(part);
    view_->server_shows(subject_, std::move(replaced));
    co_return done{};
  }

  void note_own_write(object_part part) {
    const auto& written = subject_->meta;
    if (view_->cached()->meta.resource_version == written.resource_version)
      stats().reword_trigger(subject_events::unexplained(written), subject_events::echo_of(part));
    else
      events_.expect_echo(written.resource_version, part);
  }

  void announce(notice what) override {
    log(what.is_warning ? log_level::warning : log_level::info, what.reason + ": " + what.message,
        {});
    if (subject_)
      raise_event(*family_.source, subject_->meta, std::move(what), permit());
  }

  reply<shared<object_set>> read(topic wanted, likeness are_alike) override {
    return subscriptions_.read(*environment(), this, wanted, are_alike);
  }

  task<result<shared<object>>> load_object(const kind& type, object_key key) override {
    const topic by_key{&type, to_string(key)};
    const auto listed = co_await read(by_key, object::are_alike);
    const auto cached = (*listed)->find(key);
    auto& loaded = subscriptions_.loaded(by_key);
    if (!cached) {
      loaded.reset();
    } else if (!loaded || loaded->meta.resource_version != cached->meta.resource_version) {
      step(step_kind::kubernetes, "read " + std::string{type.name} + " " + to_string(key));
      const auto fetched = co_await options().api->get(type, key);
      if (!fetched)
        co_return fetched.error();
      loaded = *fetched;
    }
    co_return loaded;
  }

  shared<object_set> published(const kind& type) const override { return published_.of(type); }

  void replace_published(const kind& type, object_set reports) override {
    // The first post always goes out: the board may hold a crashed predecessor's reports.
    if (published_.has_posted(type) && *published_.of(type) == reports)
      return;
    stats().raise_significance(significance::ordinary);
    published_.replace(type, share(std::move(reports)));
    tell(environment()->boards.at(&type), post{own_id(), published_.of(type)});
    show_wiring();
  }

  void show_wiring() {
    stats().set_wiring({subscriptions_.topics(), family_.source, subject_, published_});
  }

  leadership::term term() const override { return term_; }
  void wake_when_term_ends() override {
    tell(environment()->elector, wake_after_term{this, term_});
  }

  write_permit permit() const override {
    // Every write needs a permit, so this is where the history learns of one.
    if (term_ != 0)
      stats().raise_significance(significance::notable);
    return {environment()->fence, term_, own_id()};
  }

  instant now() const override { return monotonic_now(); }
  wall_time wall_clock() const override { return options().wall_clock(); }
  reply<done> sleep(duration span) override { return sleep_on(home(), span); }
  random_engine& random() override { return rng(); }

  bool is_forced() const override { return is_forced_; }

  void step(step_kind kind, std::string name) override {
    stats().begin_step({wall_clock(), name, kind});
  }

  void show_conditions(std::vector<shown_condition> conditions) override {
    conditions.shrink_to_fit();
    auto shown = share(std::move(conditions));
    stats().edit([&](actor_facts& facts) { facts.conditions.swap(shown); });
  }

  void show(shared<debug_state> detail) override {
    stats().edit([&](actor_facts& facts) { facts.shown.swap(detail); });
  }

  shared<debug_state> shown() const override { return stats().summary().shown; }

  void log(log_level level, std::string message, std::string request_id) const override {
    write_log(level, std::move(message), std::move(request_id));
  }

  const controller& family_;
  object_key key_;
  std::unique_ptr<reconciler> reconciler_;

  std::optional<subject_view> view_;
  subject_events events_;
  /// The subject as the running reconcile knows it.
  shared<object> subject_;
  subscriptions subscriptions_;
  published_reports published_;
  leadership::term term_ = 0;

  /// A reconcile is running, or about to.
  bool busy_ = false;
  /// Something has asked for another.
  bool is_queued_ = false;
  bool is_forced_ = false;
  bool is_next_forced_ = false;
  /// That of the events behind the running reconcile, and behind the next.
  significance weight_ = significance::ordinary;
  significance next_weight_ = significance::idle;
  /// How long the running reconcile has kept a thread, up to the message that it is handling.
  duration worked_{};
  instant working_since_;
  instant rested_at_;
  bool was_waiting_ = false;
  backoff retry_pause_{250ms, 30s};
  int conflicts_ = 0;
  int failures_ = 0;
  requeue_timer timer_{home(), [this] { return now(); }, [this] { on_timer(); }};
};

} // namespace

object_actor spawn_object_actor(caf::actor_system& system, actor_identity identity,
                                child_spec spec) {
  return system.spawn<reconciling_actor>(std::move(identity), std::move(spec));
}

} // namespace troupe
