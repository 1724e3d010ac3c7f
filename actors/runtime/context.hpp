#pragma once

#include "actors/runtime/debug_state.hpp"
#include "actors/runtime/selection.hpp"
#include "messages/base/backoff.hpp"
#include "messages/base/log.hpp"
#include "messages/ports/cluster.hpp"

namespace troupe {

/// All that a reconcile can see and do. Whatever it reads it also subscribes to, until a later
/// reconcile succeeds without reading it. So there is no list of dependencies to keep in step.
class context {
public:
  virtual ~context() = default;

  // -- Its own object -----------------------------------------------------------------------------

  /// What this actor stands for: an object's key, or a name from `controller::subjects_of`.
  virtual const object_key& subject_key() const = 0;

  /// The object, never older than this actor's last write to it.
  template <class T>
  shared<T> subject() const {
    return std::static_pointer_cast<const T>(current_subject());
  }

  /// `changed` is a copy of the subject. A conflict ends in another reconcile, on a fresh read.
  template <class T>
  task<result<done>> save(object_part part, T changed) {
    return save_subject(part, share(std::move(changed)));
  }

  /// The object's spec has been edited, or its deletion has begun, since this reconcile read it. A
  /// long wait should end then, since the next reconcile cannot start before it does.
  virtual bool is_outdated() const = 0;

  /// Records a Kubernetes Event on the subject, without waiting for it.
  virtual void announce(notice what) = 0;

  // -- Other objects and reports ------------------------------------------------------------------

  /// Waits until the kind is wholly listed, so that empty means none and never "not known yet".
  template <class T>
  task<selection<T>> select(symbol lookup, likeness are_alike = T::are_alike) {
    auto objects = co_await read({&T::type, std::move(lookup)}, are_alike);
    co_return selection<T>{*objects};
  }

  /// The object, or null if there is none.
  template <class T>
  task<shared<T>> find(object_key key) {
    auto objects = co_await read({&T::type, to_string(key)}, T::are_alike);
    co_return selection<T>{*objects}.find(key);
  }

  /// `find` for a kind that is loaded on demand, which takes a request whenever it has changed.
  template <class T>
  task<result<shared<T>>> load(object_key key) {
    auto loaded = co_await load_object(T::type, std::move(key));
    if (!loaded)
      co_return loaded.error();
    co_return std::static_pointer_cast<const T>(*loaded);
  }

  /// Replaces this actor's reports of one kind. Only those that differ wake their subscribers.
  template <class T>
  void publish(std::vector<T> reports) {
    publish_among({}, std::move(reports));
  }

  /// Publishes the actor's only report of a kind, under the key of its subject.
  template <class T>
  void publish_one(T report) {
    report.meta.key = subject_key();
    std::vector<T> reports;
    reports.push_back(std::move(report));
    publish(std::move(reports));
  }

  /// As `publish`, but the actor's other reports of the kind stand, unless they are `withdrawn`.
  template <class T>
  void amend(std::vector<T> reports, const std::vector<object_key>& withdrawn) {
    if (reports.empty() && withdrawn.empty())
      return;
    auto others = *published(T::type);
    for (const auto& key : withdrawn)
      others.erase(key);
    publish_among(std::move(others), std::move(reports));
  }

  template <class T>
  selection<T> own_reports() const {
    return selection<T>{published(T::type)};
  }

  // -- Leadership ---------------------------------------------------------------------------------

  /// The term in which this reconcile began, or 0 on a standby.
  virtual leadership::term term() const = 0;

  /// Brings another reconcile when this replica starts or stops leading. A held write implies it.
  virtual void wake_when_term_ends() = 0;

  /// Hand it straight to a port. The write then fails with `not_leader` if it must be held.
  virtual write_permit permit() const = 0;

  // -- Time and diagnostics -----------------------------------------------------------------------

  virtual instant now() const = 0;
  virtual wall_time wall_clock() const = 0;
  virtual reply<done> sleep(duration span) = 0;
  virtual random_engine& random() = 0;

  /// An operator asked for this reconcile, so it should check what it would take on trust.
  virtual bool is_forced() const = 0;

  /// Names what the reconcile does from here on, for its timeline.
  virtual void step(step_kind kind, std::string name) = 0;
  /// What these two show stands until it is replaced.
  virtual void show_conditions(std::vector<shown_condition> conditions) = 0;
  virtual void show(shared<debug_state> detail) = 0;
  /// What was last shown, which outlives a restart of the actor. Decide nothing by it.
  virtual shared<debug_state> shown() const = 0;
  virtual void log(log_level level, std::string message, std::string request_id = {}) const = 0;

protected:
  virtual shared<object> current_subject() const = 0;
  virtual task<result<done>> save_subject(object_part part, shared<object> changed) = 0;
  virtual reply<shared<object_set>> read(topic wanted, likeness are_alike) = 0;
  virtual task<result<shared<object>>> load_object(const kind& type, object_key key) = 0;
  virtual shared<object_set> published(const kind& type) const = 0;
  virtual void replace_published(const kind& type, object_set reports) = 0;

private:
  /// A report that is as it was keeps its pointer.
  template <class T>
  void publish_among(object_set all, std::vector<T> reports) {
    const auto before = own_reports<T>();
    auto find_old = before.finder();
    for (auto& report : reports) {
      auto old = find_old(report.meta.key);
      all.put(old && *old == report ? old : share(std::move(report)));
    }
    replace_published(T::type, std::move(all));
  }
};

} // namespace troupe
