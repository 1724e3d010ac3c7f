#include "actors/runtime/offline_runtime.hpp"

#include "actors/runtime/object_index.hpp"
#include "actors/runtime/registry.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr int most_reconciles = 10'000;
/// The clock stands here, well clear of the zero that stands for "long ago".
constexpr instant frozen_time{24h};

class inline_executor final : public executor {
public:
  void post(std::function<void()> work) override { work(); }
  void post_after(duration /*delay*/, std::function<void()> /*work*/) override {}
};

/// Does the job of all watchers and boards.
class object_store {
public:
  using due_flag = std::shared_ptr<bool>;

  /// `reader` is raised at the next change that it could tell.
  shared<object_set> read(const topic& wanted, const due_flag& reader,
                          likeness are_alike = object::are_alike) {
    readers_[wanted][are_alike].insert(reader);
    return objects_[wanted.type].snapshot(wanted.lookup);
  }

  shared<object> find(const kind& type, const object_key& key) {
    return objects_[&type].all().find(key);
  }

  /// Stores an object, or removes it if `current` is null.
  void put(const kind& type, const object_key& key, const shared<object>& current) {
    const auto old = find(type, key);
    if (old == current)
      return;
    auto& index = objects_[&type];
    const bool is_reindexed = old && current && old->index_keys() != current->index_keys();
    for (const auto& lookup : current ? index.put(current) : index.erase(key))
      for (auto& [are_alike, waiting] : readers_[{&type, lookup}])
        if (is_reindexed || tells_apart(are_alike, old, current))
          for (const auto& reader : std::exchange(waiting, {}))
            *reader = true;
  }

private:
  std::map<const kind*, object_index> objects_;
  std::map<topic, std::map<likeness, std::set<due_flag>>> readers_;
};

/// What the offline actors share.
struct offline_world {
  offline_options options;
  object_store store;
  std::shared_ptr<leadership> fence = std::make_shared<leadership>([] { return frozen_time; });
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same input must give the same plan.
  random_engine rng{1};
};

/// Stands in for an object actor.
class offline_context final : private context {
public:
  offline_context(offline_world& world, const controller& family, const object_key& key)
      : world_(world), family_(family), result_{family.name, key, family.source} {}

  bool is_due() const { return *is_due_ && !is_quarantined_; }
  const offline_result& ended() const { return result_; }

  void run() {
    *is_due_ = false;
    if (++reconciles_ > most_reconciles)
      throw std::logic_error{actor_id(family_.name, to_string(result_.key))
                             + " never comes to rest"};
    if (!family_.subjects_of)
      result_.subject =
          world_.store.read({family_.source, to_string(result_.key)}, is_due_)->find(result_.key);
    if (result_.subject && !result_.subject->unreadable.empty()) {
      quarantine(result_.subject->unreadable);
      return;
    }
    result_.last = reconcile();
    *is_due_ = *is_due_ || result_.last.again_after == 0s;
  }

  void withdraw_reports() {
    for (const auto& [type, reports] : published_)
      for (const auto& report : *reports)
        world_.store.put(*type, report->meta.key, nullptr);
  }

private:
  outcome reconcile() {
    if (!reconciler_)
      reconciler_ = family_.make_reconciler(*this);
    auto running = reconciler_->reconcile();
    bool has_finished = false;
    running.start(std::make_shared<inline_executor>(), [&] { has_finished = true; });
    if (!has_finished)
      throw std::logic_error{"a port made " + family_.name + " wait offline"};
    return running.take();
  }

  void quarantine(const std::string& cause) {
    is_quarantined_ = true;
    result_.last = failure{fault::rejected, "cannot read the object: " + cause};
    quarantine_report report;
    report.meta.key = quarantine_report::key_of(family_.name, result_.key);
    publish(std::vector{report});
  }

  const object_key& subject_key() const override { return result_.key; }
  shared<object> current_subject() const override { return result_.subject; }

  task<result<done>> save_subject(object_part /*part*/, shared<object> changed) override {
    result_.subject = changed;
    const bool is_gone = changed->meta.deleting && changed->meta.finalizers.empty();
    world_.store.put(*family_.source, result_.key, is_gone ? nullptr : changed);
    co_return done{};
  }

  reply<shared<object_set>> read(topic wanted, likeness are_alike) override {
    return {world_.store.read(wanted, is_due_, are_alike)};
  }

  task<result<shared<object>>> load_object(const kind& type, object_key key) override {
    if (auto given = world_.store.find(type, key); given || !world_.options.fetch)
      co_return given;
    auto fetched = world_.options.fetch(type, key);
    if (fetched)
      world_.store.put(type, key, *fetched);
    co_return fetched;
  }

  shared<object_set> published(const kind& type) const override { return published_.of(type); }

  void replace_published(const kind& type, object_set reports) override {
    reports.for_each_change_since(
        *published(type), [&](const shared<object>& old, const shared<object>& current) {
          world_.store.put(type, (current ? current : old)->meta.key, current);
        });
    published_.replace(type, share(std::move(reports)));
  }

  leadership::term term() const override { return world_.fence->current_term(); }
  write_permit permit() const override { return {world_.fence, term()}; }
  void wake_when_term_ends() override {}
  bool is_forced() const override { return false; }
  bool is_outdated() const override { return false; }

  instant now() const override { return frozen_time; }
  wall_time wall_clock() const override { return {}; }
  reply<done> sleep(duration /*span*/) override { return {done{}}; }
  random_engine& random() override { return world_.rng; }

  void show_conditions(std::vector<shown_condition> conditions) override {
    result_.conditions = std::move(conditions);
  }
  void show(shared<debug_state> detail) override { result_.shown = std::move(detail); }
  shared<debug_state> shown() const override { return result_.shown; }
  void announce(notice /*what*/) override {}
  void step(step_kind /*kind*/, std::string /*name*/) override {}
  void log(log_level /*level*/, std::string /*message*/, std::string /*id*/) const override {}

  offline_world& world_;
  const controller& family_;
  offline_result result_;
  std::unique_ptr<reconciler> reconciler_;
  published_reports published_;
  object_store::due_flag is_due_ = std::make_shared<bool>(true);
  bool is_quarantined_ = false;
  int reconciles_ = 0;
};

/// Stands in for a supervisor.
class offline_supervisor {
public:
  offline_supervisor(offline_world& world, const controller& family)
      : world_(world), family_(family) {}

  /// Runs each actor that is due, once. Returns whether anything happened.
  bool take_turn() {
    bool has_acted = std::exchange(*have_sources_changed_, false);
    if (has_acted)
      follow_sources();
    for (auto& [key, actor] : actors_) {
      if (actor.is_due()) {
        actor.run();
        has_acted = true;
      }
    }
    return has_acted;
  }

  const std::map<object_key, offline_context>& actors() const { return actors_; }

private:
  void follow_sources() {
    std::set<object_key> wanted;
    for (const auto* type : family_.sources()) {
      const auto sources = world_.store.read({type, every_object}, have_sources_changed_);
      for (const auto& source : *sources)
        for (auto& subject :
             family_.subjects_of ? family_.subjects_of(*source) : std::vector{source->meta.key})
          wanted.insert(std::move(subject));
    }
    for (auto& [key, actor] : actors_)
      if (!wanted.contains(key))
        actor.withdraw_reports();
    std::erase_if(actors_, [&](const auto& entry) { return !wanted.contains(entry.first); });
    for (const auto& key : wanted)
      actors_.try_emplace(key, world_, family_, key);
  }

  offline_world& world_;
  const controller& family_;
  object_store::due_flag have_sources_changed_ = std::make_shared<bool>(true);
  std::map<object_key, offline_context> actors_;
};

} // namespace

std::vector<offline_result> run_offline(offline_options options) {
  offline_world world{std::move(options)};
  world.fence->lead_until(instant::max());
  for (const auto& [type, objects] : world.options.objects)
    for (const auto& [key, each] : objects)
      world.store.put(*type, key, each);

  std::list<offline_supervisor> families;
  for (const auto& family : world.options.controllers)
    families.emplace_back(world, family);
  // `any_of` stops at the first that acts, so each turn goes to the earliest family with work.
  while (std::ranges::any_of(families, &offline_supervisor::take_turn)) {
  }

  std::vector<offline_result> ended;
  for (const auto& family : families)
    for (const auto& [key, actor] : family.actors())
      ended.push_back(actor.ended());
  return ended;
}

} // namespace troupe
