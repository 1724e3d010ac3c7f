#pragma once

#include "messages/base/object.hpp"

#include <set>

namespace troupe {

/// An actor's view of its own object, which never goes back behind the actor's last write.
///
/// Resource versions cannot be ordered, so it remembers which ones it has seen superseded. While
/// the cache shows one of those, the cache lags. If it shows one never seen, only the API server
/// can tell which is newer.
class subject_view {
public:
  explicit subject_view(shared<object> cached) : cached_(std::move(cached)) {}

  const shared<object>& current() const { return ahead_ ? ahead_ : cached_; }

  const shared<object>& cached() const { return cached_; }

  bool needs_fresh_read() const {
    return in_doubt_ || (ahead_ && !superseded_.contains(cached_->meta.resource_version));
  }

  void cache_shows(shared<object> cached) {
    cached_ = std::move(cached);
    forget_if_caught_up();
  }

  /// After a conflict, a lost reply or a crash: there may be a write that this view has not seen.
  void doubt() { in_doubt_ = true; }

  /// The versions that the answer to a request sent now cannot be older than.
  std::set<std::string> known_versions() const {
    return {cached_->meta.resource_version, current()->meta.resource_version};
  }

  /// Takes the answer to a read or a write.
  void server_shows(shared<object> stored, std::set<std::string> known_before) {
    superseded_.merge(known_before);
    ahead_ = std::move(stored);
    in_doubt_ = false;
    forget_if_caught_up();
  }

private:
  void forget_if_caught_up() {
    if (ahead_ && ahead_->meta.resource_version == cached_->meta.resource_version) {
      ahead_.reset();
      superseded_.clear();
    }
  }

  shared<object> cached_;
  /// The last answer from the API server, until the cache shows the same version.
  shared<object> ahead_;
  std::set<std::string> superseded_;
  bool in_doubt_ = false;
};

} // namespace troupe
