// A supervisor keeps one actor alive for each subject of a controller. It restarts a child that
// crashes, and quarantines one that keeps crashing.

#include "actors/runtime/actor_base.hpp"
#include "actors/runtime/runtime_metrics.hpp"

#include <fmt/core.h>

namespace troupe {
namespace {

constexpr int crashes_before_quarantine = 5;
constexpr duration crashes_forgotten_after = 10min;
/// An actor with no object of its own has no spec to mend, so its quarantine ends by itself.
constexpr duration objectless_quarantine = 5min;

struct child_state {
  actor_identity identity;
  shared<object> subject;
  /// How many source objects name it. At none, it is to end.
  int references = 0;
  /// The actor, or null while it waits for a restart or sits in quarantine.
  object_actor actor;
  /// The child was told to stop. A successor starts only when it has, so that the two never
  /// overlap.
  bool is_stopping = false;
  /// The child was told to stop, to be started again at once.
  bool is_restarting = false;
  bool is_quarantined = false;
  int crashes = 0;
  instant last_crash;
  backoff restart_pause{100ms, 10s};
  /// Tells its pending restart from those of earlier children with the same key.
  std::uint64_t restart_ticket = 0;
};

bool spec_differs(const object& before, const object& after) {
  return before.meta.generation != after.meta.generation
         || before.meta.deleting != after.meta.deleting;
}

class supervisor final : public actor_base<supervisor_actor> {
public:
  supervisor(caf::actor_config& config, actor_identity identity, const controller* family)
      : actor_base(config, std::move(identity)), family_(*family) {}

  behavior_type make_behavior() override {
    set_down_handler([this](const caf::down_msg& down) { on_child_ended(down.source.id()); });
    // A counter that appears only with its first increase hides that increase from rate().
    for (const auto* counter : {&reconciles_total, &reconcile_errors_total, &actor_restarts_total})
      options().meter->record(*counter, {{"kind", family_.name}}, 0);
    for (const auto* type : family_.sources())
      tell(environment()->sources.at(type), subscribe{this, every_object});
    return {handler<&supervisor::on_continuation>(), handler<&supervisor::on_changes>(),
            handler<&supervisor::on_order>()};
  }

  void on_exit() override {
    for (const auto& [key, each] : std::exchange(children_, {}))
      if (each.actor)
        tell(each.actor, stop{});
    actor_base::on_exit();
  }

private:
  // -- Which children there should be -------------------------------------------------------------

  void on_changes(changes& news) {
    if (news.is == changes::sort::snapshot)
      for (const auto& each : *news.objects)
        follow(*news.type, each->meta.key, each);
    else
      for (const auto& each : *news.items)
        follow(*news.type, each.key, each.current);
    stats().set_state(actor_state::idle);
  }

  void follow(const kind& type, const object_key& key, const shared<object>& current) {
    if (family_.subjects_of)
      follow_source({type.name, key}, current);
    else
      follow_subject(key, current);
  }

  void follow_subject(const object_key& key, const shared<object>& current) {
    if (!current) {
      release(key);
      return;
    }
    const auto known = children_.find(key);
    if (known == children_.end() || known->second.references == 0) {
      retain(key, current);
      return;
    }
    auto& child = known->second;
    const auto before = std::exchange(child.subject, current);
    if (child.is_quarantined && spec_differs(*before, *current))
      restart(key, child);
    else if (child.actor && !child.is_stopping)
      tell(child.actor, subject_changed{current});
  }

  void follow_source(const object_id& source, const shared<object>& current) {
    auto named = current ? family_.subjects_of(*current) : std::vector<object_key>{};
    // Retaining first keeps alive the children that are named both before and after.
    for (const auto& key : named)
      retain(key, nullptr);
    for (const auto& key : std::exchange(named_by_[source], std::move(named)))
      release(key);
    if (!current)
      named_by_.erase(source);
  }

  void retain(const object_key& key, shared<object> subject) {
    const auto [entry, is_new] = children_.try_emplace(key);
    auto& child = entry->second;
    ++child.references;
    child.subject = std::move(subject);
    if (is_new)
      start_afresh(key, child);
  }

  void release(const object_key& key) {
    auto& child = children_.at(key);
    if (--child.references > 0 || child.is_stopping)
      return;
    child.is_stopping = true;
    if (child.actor)
      tell(child.actor, stop{});
    else
      remove_child(key, child);
  }

  // -- Starting and ending ------------------------------------------------------------------------

  void start_afresh(const object_key& key, child_state& child) {
    child = {make_identity(environment(), family_.name, to_string(key), own_id()), child.subject,
             child.references};
    spawn_child(key, child, false);
  }

  void spawn_child(const object_key& key, child_state& child, bool after_crash) {
    child.actor =
        spawn_object_actor(system(), child.identity, {&family_, key, child.subject, after_crash});
    keys_by_actor_[child.actor.id()] = key;
    monitor(child.actor);
  }

  void on_child_ended(caf::actor_id actor) {
    const auto key = keys_by_actor_.extract(actor).mapped();
    auto& child = children_.at(key);
    child.actor = nullptr;
    if (child.is_stopping)
      remove_child(key, child);
    else if (std::exchange(child.is_restarting, false))
      restart(key, child);
    else
      on_crash(key, child);
  }

  void on_order(order& given) {
    const auto found = children_.find(given.subject);
    if (found == children_.end() || found->second.is_stopping)
      return;
    auto& child = found->second;
    if (!child.actor)
      restart(given.subject, child);
    else if (given.what == order::verb::reconcile)
      tell(child.actor, given);
    else if (!std::exchange(child.is_restarting, true))
      tell(child.actor, stop{});
  }

  /// Leaves nothing of the child for a successor to inherit.
  void remove_child(const object_key& key, child_state& child) {
    for (const auto& [type, board] : environment()->boards)
      tell(board, post{child.identity.id});
    environment()->actors->remove(child.identity.id);
    if (child.references > 0)
      start_afresh(key, child);
    else
      children_.erase(key);
  }

  // -- Crashes ------------------------------------------------------------------------------------

  void on_crash(const object_key& key, child_state& child) {
    if (monotonic_now() - std::exchange(child.last_crash, monotonic_now())
        > crashes_forgotten_after)
      reset_crashes(child);
    ++child.crashes;
    child.identity.stats->edit([&](actor_facts& facts) { facts.recent_crashes = child.crashes; });
    if (child.crashes >= crashes_before_quarantine) {
      quarantine(key, child);
      return;
    }
    child.identity.stats->set_state(actor_state::restarting);
    restart_after(child.restart_pause.next(rng()), key, child);
  }

  void quarantine(const object_key& key, child_state& child) {
    child.is_quarantined = true;
    child.identity.stats->set_state(actor_state::quarantined);
    quarantine_report report;
    report.meta.key = quarantine_report::key_of(family_.name, key);
    object_set reports;
    reports.put(share(std::move(report)));
    tell(quarantine_board(), post{child.identity.id, share(std::move(reports))});

    const auto message = fmt::format("quarantined after {} crashes: {}", child.crashes,
                                     child.identity.stats->summary().last_error);
    options().log->write({log_level::error, child.identity.id, child.identity.object, message});
    if (!child.subject) {
      restart_after(objectless_quarantine, key, child);
      return;
    }
    const auto& fence = environment()->fence;
    raise_event(
        *family_.source, child.subject->meta,
        {true, "Quarantined", "Troupe ignores this object until its spec changes; " + message},
        {fence, fence->current_term()});
  }

  void restart_after(duration delay, const object_key& key, child_state& child) {
    child.identity.stats->edit(
        [&](actor_facts& facts) { facts.next_retry = options().wall_clock() + delay; });
    child.restart_ticket = ++tickets_issued_;
    home().post_after(delay, [this, key, ticket = child.restart_ticket] {
      const auto waiting = children_.find(key);
      if (waiting != children_.end() && waiting->second.restart_ticket == ticket)
        restart(key, waiting->second);
    });
  }

  void restart(const object_key& key, child_state& child) {
    child.restart_ticket = 0;
    tell(quarantine_board(), post{child.identity.id});
    if (std::exchange(child.is_quarantined, false))
      reset_crashes(child);
    child.identity.stats->edit([](actor_facts& facts) { ++facts.restarts; });
    options().meter->record(actor_restarts_total, {{"kind", family_.name}}, 1);
    spawn_child(key, child, true);
  }

  static void reset_crashes(child_state& child) {
    child.crashes = 0;
    child.restart_pause.reset();
  }

  const board_actor& quarantine_board() const {
    return environment()->boards.at(&quarantine_report::type);
  }

  const controller& family_;
  std::map<object_key, child_state> children_;
  std::map<caf::actor_id, object_key> keys_by_actor_;
  std::map<object_id, std::vector<object_key>> named_by_;
  std::uint64_t tickets_issued_ = 0;
};

} // namespace

supervisor_actor spawn_supervisor(caf::actor_system& system, const shared<runtime_environment>& env,
                                  const controller& family) {
  return system.spawn<supervisor>(make_identity(env, "Supervisor", family.name), &family);
}

} // namespace troupe
