#pragma once

#include "actors/load_balancer/read_back_forms.hpp"
#include "actors/load_balancer/work_requests.hpp"

namespace troupe {

/// One load balancer in OCI, and what is known of it. Writes go one at a time, each against the
/// last read, and each makes that read stale.
class remote_load_balancer {
public:
  remote_load_balancer(context& self, oci::cloud& cloud, std::string id)
      : self_(self), cloud_(cloud), id_(std::move(id)) {}

  /// The last successful read, however stale. Null if there is none. A read that finds no change
  /// leaves the very same pointer.
  const shared<oci::load_balancer>& observed() const { return observed_; }
  /// When that read was made. Unset if a write may have happened since.
  std::optional<instant> fresh_since() const { return fresh_since_; }

  /// Drops the last read, and so makes another due.
  void forget() {
    observed_.reset();
    doubt();
  }

  /// Makes a read due.
  void doubt() { fresh_since_.reset(); }

  /// How long a write usually takes, or 0 until one has succeeded.
  duration typical_write_time() const { return typical_write_time_; }

  bool is_deleted() const { return is_deleted_; }
  /// OCI keeps answering 404, which means deleted or no longer permitted.
  bool is_missing() const { return is_deleted_ || reads_not_found_ >= 3; }

  /// If a write may be running that we cannot follow, this first waits it out, and tells `on_seen`.
  task<result<done>> read(work_request_observer on_seen);
  /// Returns when the work request has ended. `on_accepted` gets its id.
  task<result<done>> write(oci::write change, std::function<void(const std::string&)> on_accepted);

private:
  task<result<done>> read_when_quiet(work_request_observer on_seen);
  std::string retry_token_for(const oci::write& change, const std::string& etag);

  struct unanswered_write {
    oci::write change;
    std::string etag;
    std::string retry_token;
  };

  context& self_;
  oci::cloud& cloud_;
  std::string id_;
  shared<oci::load_balancer> observed_;
  std::optional<instant> fresh_since_;
  /// True at first: a former leader, or this actor before a crash, may have left one running.
  bool may_be_busy_ = true;
  std::optional<unanswered_write> unanswered_;
  duration typical_write_time_{};
  bool is_deleted_ = false;
  int reads_not_found_ = 0;
  read_back_forms forms_;
  /// OCI has refused the last write of a single backend, so the next is of a whole set.
  bool doubts_lone_backends_ = false;
};

} // namespace troupe
