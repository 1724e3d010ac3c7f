#pragma once

#include "actors/rules/progress/progress.hpp"
#include "messages/base/backoff.hpp"

namespace troupe {

/// Remembers what OCI has refused, so that each failure holds up as little as it can: one route,
/// one backend set, or, if OCI itself is in trouble, everything.
///
/// OCI does not say which rule made it refuse a policy. So the next write changes half as many
/// routes, and so on, until one route is left to take the blame.
class failure_tracker {
public:
  explicit failure_tracker(random_engine& random) : random_(random) {}

  void read_succeeded() { reading_.reset(); }
  void read_failed(const failure& why, instant now);
  void write_succeeded(const rules::planned_write& attempt, instant now);
  void write_failed(const rules::planned_write& attempt, const failure& why, instant now);

  /// Forgets the failures of what no longer needs writing.
  void keep_only(const std::set<std::string>& targets, const std::set<rules::route_tag>& routes);
  /// An edited route deserves a new try at once.
  void forget(const rules::route_tag& route) { routes_.erase(route); }

  /// After an edit, which may have mended what OCI refuses, no pause is long.
  void hasten(instant now);

  /// Nothing at all is to be sent before this.
  instant paused_until() const;
  /// When the next thing that is backed off may be tried again.
  std::optional<instant> next_retry(instant now) const;

  bool empty() const { return !reading_ && !writing_ && targets_.empty() && routes_.empty(); }

  rules::exclusions exclusions_at(instant now) const;
  rules::failures standing() const;

private:
  struct failure_record {
    /// The failure, once it has lasted long enough to tell anyone.
    std::optional<failure> why;
    instant retry_at;
    backoff pause{1s, 30s};
    /// For what OCI refuses to make. It holds up no endpoint, and will not pass until something
    /// changes.
    backoff long_pause{1s, 10min};
    int stale_reads = 0;
    /// The last write that succeeded, while its target still differs.
    std::optional<oci::write> written;
  };

  void back_off(failure_record& record, const failure& why, instant now);
  void back_off_for_long(failure_record& record, const failure& why, instant now);
  void policy_refused(const rules::planned_write& attempt, const failure& why, instant now);

  random_engine& random_;
  std::optional<failure_record> reading_;
  std::optional<failure_record> writing_;
  std::map<std::string, failure_record> targets_;
  std::map<rules::route_tag, failure_record> routes_;
  std::optional<std::size_t> batch_limit_;
};

} // namespace troupe
