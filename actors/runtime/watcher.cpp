// A watcher keeps the cache of one kind equal to the cluster, by listing and then watching.

#include "actors/runtime/actor_base.hpp"
#include "actors/runtime/cache.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr int page_size = 500;
constexpr duration missing_kind_poll = 2s;
constexpr duration silence_grace = 5s;
constexpr duration shortest_real_watch = 1s;
constexpr duration backoff_forgotten_after = 2min;
/// A watch that lasts less than this between two failures does not end a spell of blindness.
constexpr duration shortest_recovery = 5s;

/// The watcher's progress in one namespace, or in the whole cluster.
struct feed {
  scope where;
  /// Where to resume. Empty when a list is needed.
  std::string resource_version;
  bool is_failing = false;
  bool was_missing = false;
  backoff pause{800ms, 30s};
  instant last_failure;
  std::optional<instant> last_list;
  /// When the API server last said anything, and when the present watch opened.
  instant last_heard;
  std::optional<instant> watching_since;
  /// When the present run of failures began. It is kept while a new watch has yet to prove itself.
  std::optional<instant> failing_since;
  bool is_blind = false;
  /// The last watch went silent, so one that merely opens proves nothing.
  bool was_silent = false;
};

bool has_listed(const feed& from) {
  return from.last_list.has_value();
}

bool can_resume_after(const failure& why) {
  return why.kind == fault::unreachable || why.kind == fault::throttled
         || why.kind == fault::timed_out;
}

class watcher final : public actor_base<source_actor> {
public:
  watcher(caf::actor_config& config, actor_identity identity, const kind* type)
      : actor_base(config, std::move(identity)), cache_(*type) {
    if (type->namespaced)
      for (const auto& ns : options().namespaces)
        feeds_.push_back({.where = {type, ns}});
    if (feeds_.empty())
      feeds_.push_back({.where = {type}});
  }

  behavior_type make_behavior() override {
    for (auto& each : feeds_)
      run_in_background(follow(each));
    return {handler<&watcher::on_continuation>(), handler<&watcher::on_subscribe>(),
            handler<&watcher::on_unsubscribe>()};
  }

  void on_exit() override {
    cache_.drop_subscribers();
    actor_base::on_exit();
  }

private:
  void on_subscribe(subscribe& request) { cache_.add_subscriber(request); }
  void on_unsubscribe(unsubscribe& request) { cache_.remove_subscriber(request); }

  task<done> follow(feed& from) {
    for (;;) {
      const auto ended = co_await (from.resource_version.empty() ? relist(from) : watch(from));
      if (ended)
        continue;
      std::ignore = co_await sleep_on(home(), recover(from, ended.error()));
    }
  }

  /// Returns how long to wait before the next attempt.
  duration recover(feed& from, const failure& why) {
    if (!can_resume_after(why))
      from.resource_version.clear();
    if (why.code == missing_crd)
      return missing_kind_poll;
    const bool needs_pause = !has_lasted(from, why);
    if (monotonic_now() - std::exchange(from.last_failure, monotonic_now())
        > backoff_forgotten_after)
      from.pause.reset();
    // History expires in the normal course of things.
    const bool is_routine = why.kind == fault::expired;
    write_log(is_routine ? log_level::debug : log_level::warning, to_string(why));
    if (!is_routine) {
      stats().note_error(to_string(why));
      from.is_failing = true;
      note_blindness(from, why);
      publish_state();
    }
    return needs_pause ? from.pause.next(rng()) : 0s;
  }

  /// Whether the watch has lasted a while. If so, its failure is not one of a loop, and a pause
  /// would only let Pods come and go unseen.
  bool has_lasted(const feed& from, const failure& why) const {
    const auto since = why.kind == fault::expired ? from.last_list : from.watching_since;
    return since && monotonic_now() - *since >= shortest_recovery;
  }

  void note_blindness(feed& from, const failure& why) const {
    const auto now = monotonic_now();
    const auto opened_at = std::exchange(from.watching_since, std::nullopt);
    from.was_silent = opened_at && why.kind == fault::timed_out;
    const bool had_recovered =
        opened_at && !from.was_silent && now - *opened_at >= shortest_recovery;
    if (had_recovered || !from.failing_since)
      from.failing_since = from.was_silent ? from.last_heard : now;
    from.is_blind = true;
  }

  void note_sight(feed& from) const {
    from.last_heard = monotonic_now();
    from.failing_since.reset();
    from.is_blind = from.was_silent = false;
  }

  task<result<done>> relist(feed& from) {
    const auto listed = co_await list_all(from.where);
    const bool was_missing =
        std::exchange(from.was_missing, !listed && listed.error().code == missing_crd);
    if (from.was_missing) {
      if (!was_missing)
        write_log(log_level::info, "the cluster does not serve this kind; waiting for its CRD");
      note_sight(from);
      replace(from, {});
    }
    if (!listed)
      co_return listed.error();
    replace(from, listed->objects);
    from.resource_version = listed->resource_version;
    co_return done{};
  }

  task<result<object_page>> list_all(scope where) {
    object_page whole;
    do {
      const auto page = co_await options().api->list(where, {page_size, whole.continue_token});
      if (page.failed_with(fault::expired) && !whole.continue_token.empty())
        co_return co_await options().api->list(where, {});
      if (!page)
        co_return page.error();
      std::ranges::copy_if(page->objects, std::back_inserter(whole.objects),
                           &object::is_of_interest);
      whole.resource_version = page->resource_version;
      whole.continue_token = page->continue_token;
    } while (!whole.continue_token.empty());
    co_return whole;
  }

  void replace(feed& from, const std::vector<shared<object>>& listed) {
    std::set<object_key> missing;
    for (const auto& cached : cache_.objects())
      if (const auto& key = cached->meta.key; from.where.ns.empty() || key.ns == from.where.ns)
        missing.insert(missing.end(), key);
    for (const auto& current : listed) {
      if (!current->is_of_interest())
        continue;
      missing.erase(current->meta.key);
      const auto cached = cache_.objects().find(current->meta.key);
      if (!cached || cached->meta != current->meta)
        cache_.put(current);
    }
    for (const auto& key : missing)
      cache_.erase(key);
    cache_.flush();

    from.last_list = monotonic_now();
    if (std::ranges::all_of(feeds_, has_listed))
      cache_.mark_complete();
    heard_from(from, !from.was_missing);
  }

  task<result<done>> watch(feed& from) {
    const auto timeout =
        std::chrono::floor<std::chrono::seconds>(jittered(options().watch_timeout, rng()));
    const auto stream = co_await options().api->watch(
        from.where, {from.resource_version, timeout, timeout + silence_grace});
    if (!stream)
      co_return stream.error();
    const auto opened_at = monotonic_now();
    from.watching_since = from.last_heard = opened_at;
    from.is_blind = from.was_silent;
    heard_from(from, false);

    for (bool has_delivered = false;; has_delivered = true) {
      const auto events = co_await (*stream)->next();
      if (!events)
        co_return events.error();
      if (events->empty() && !has_delivered && monotonic_now() - opened_at < shortest_real_watch)
        co_return failure{fault::unavailable, "the watch ended at once, with no events"};
      note_sight(from);
      if (events->empty())
        co_return done{};
      apply(from, *events);
    }
  }

  void apply(feed& from, const std::vector<watch_event>& events) {
    for (const auto& [what, subject] : events) {
      from.resource_version = subject->meta.resource_version;
      if (what == watch_event::type::changed && subject->is_of_interest())
        cache_.put(subject);
      else if (what != watch_event::type::bookmark)
        cache_.erase(subject->meta.key);
    }
    cache_.flush();
    heard_from(from, std::ranges::any_of(events, [](const watch_event& each) {
                 return each.what != watch_event::type::bookmark;
               }));
  }

  void heard_from(feed& from, bool is_of_objects) {
    from.is_failing = false;
    stats().edit([&](actor_facts& facts) {
      facts.objects = cache_.objects().size();
      facts.last_contact = options().wall_clock();
      if (is_of_objects)
        facts.last_event = facts.last_contact;
      facts.is_waiting = from.was_missing;
      facts.remark = from.was_missing ? "waiting for its CRD to be installed" : "";
    });
    publish_state();
  }

  void publish_state() {
    std::optional<instant> blind_since;
    for (const auto& each : feeds_)
      if (const auto since = each.failing_since; since && each.is_blind)
        blind_since = std::min(blind_since.value_or(*since), *since);
    stats().edit([&](actor_facts& facts) { facts.blind_since = blind_since; });
    if (std::ranges::any_of(feeds_, &feed::is_failing))
      stats().set_state(actor_state::backing_off);
    else if (std::ranges::all_of(feeds_, has_listed))
      stats().set_state(actor_state::idle);
  }

  cache cache_;
  std::vector<feed> feeds_;
};

} // namespace

source_actor spawn_watcher(caf::actor_system& system, const shared<runtime_environment>& env,
                           const kind& type) {
  return system.spawn<watcher>(make_identity(env, "Watcher", std::string{type.name}), &type);
}

} // namespace troupe
