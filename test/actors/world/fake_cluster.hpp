#pragma once

#include "actors/runtime/selection.hpp"
#include "messages/ports/cluster.hpp"
#include "test/actors/world/network.hpp"

#include <set>

namespace troupe::test {

/// An API server in memory: versions, conflicts, finalizers, paging and watches.
class fake_cluster {
public:
  explicit fake_cluster(network& wire);

  // -- As a user ----------------------------------------------------------------------------------

  template <class T>
  void create(T fresh) {
    know<T>();
    insert(T::type, std::make_shared<T>(std::move(fresh)));
  }

  /// An edit of the spec.
  template <class T, class Edit>
  void edit(const object_key& key, Edit change) {
    touch<T>(key, [&](T& changed) {
      change(changed);
      ++changed.meta.generation;
    });
  }

  /// An edit that leaves the generation as it is.
  template <class T, class Edit>
  void touch(const object_key& key, Edit change) {
    auto changed = std::make_shared<T>(*find<T>(key));
    change(*changed);
    store(T::type, changed);
  }

  void remove(const kind& type, const object_key& key);

  /// Takes the object away with no turn for its finalizers, as the loss of a cluster does. Returns
  /// it as a backup would hold it, but for its status.
  template <class T>
  T lose(const object_key& key) {
    auto backup = *find<T>(key);
    touch<T>(key, [](T& lost) {
      lost.meta.deleting = true;
      lost.meta.finalizers.clear();
    });
    backup.meta = {.key = key, .finalizers = backup.meta.finalizers};
    backup.status = {};
    return backup;
  }

  template <class T>
  shared<T> find(const object_key& key) const {
    return std::static_pointer_cast<const T>(find(T::type, key));
  }

  template <class T>
  std::vector<shared<T>> all() {
    return map_to_vector(objects_[&T::type], [](const auto& each) {
      return std::static_pointer_cast<const T>(each.second);
    });
  }

  // -- As fate ------------------------------------------------------------------------------------

  /// Watches of this kind stay open, but hear nothing until it is released.
  void hold_events(const kind& type) { held_.insert(&type); }
  void release_events(const kind& type);
  /// Ends every watch: cleanly if there is no failure.
  void end_watches(std::optional<failure> why = {});
  /// Forgets all history, as etcd's compaction does.
  void compact() { oldest_version_ = history_.size(); }

  /// Kinds whose CRD is not installed.
  std::set<const kind*> unserved;
  /// How late each delivery of events is.
  std::function<duration()> event_lag = [] { return 1ms; };
  /// Each as `Reason: message`.
  std::vector<std::string> events;
  /// What the watchers have asked of lists and watches, newest last.
  std::vector<page_request> list_requests;
  std::vector<watch_request> watch_requests;

  // -- As a replica -------------------------------------------------------------------------------

  std::shared_ptr<cluster> link_for(const std::string& replica);

private:
  class link;
  class stream;

  struct happening {
    const kind* type;
    watch_event event;
  };

  template <class T>
  void know() {
    copiers_[&T::type] = [](const object& original) {
      return std::make_shared<T>(static_cast<const T&>(original));
    };
  }

  shared<object> find(const kind& type, const object_key& key) const;
  shared<object> insert(const kind& type, const std::shared_ptr<object>& fresh);
  shared<object> store(const kind& type, const std::shared_ptr<object>& changed);
  result<shared<object>> save(const kind& type, const object& changed);
  result<object_page> list(const scope& where, const page_request& page);
  void wake_streams();

  network& wire_;
  std::map<const kind*, object_map> objects_;
  std::map<const kind*, std::function<std::shared_ptr<object>(const object&)>> copiers_;
  /// An object's resource version is the length that its event gave this.
  std::vector<happening> history_;
  std::size_t oldest_version_ = 0;
  std::map<std::string, object_page> unfinished_lists_;
  std::set<const kind*> held_;
  std::vector<std::weak_ptr<stream>> streams_;
};

} // namespace troupe::test
