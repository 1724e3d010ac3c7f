#pragma once

#include "adapters/json/writer.hpp"
#include "adapters/kubernetes/session.hpp"
#include "messages/base/log.hpp"
#include "messages/base/replica_facts.hpp"

namespace troupe::kubernetes {

/// Lets replicas see one another, for the console; nothing is decided by it. Each keeps one
/// annotation on a Lease that nobody holds. A merge patch of one's own annotation cannot conflict,
/// and its answer has everyone else's, so one request does it all.
class replica_list {
public:
  struct options {
    object_key lease;
    /// Called on the loop.
    std::function<replica_facts()> describe_self;
    std::shared_ptr<logger> log;
  };

  /// Stop the loop before destroying it.
  replica_list(const http::event_loop& loop, const access& how,
               http::renewing<identity>::fetch_function source, options given);

  void join();
  reply<done> leave();

  /// Any thread may call it.
  std::vector<replica_facts> members() const;

private:
  struct observed_replica {
    replica_facts facts;
    /// When its annotation last changed, by our own clock.
    instant changed_at;
  };

  task<result<done>> keep_signing();
  task<result<done>> sign_off(promise<done> left);
  task<result<done>> sign(json::value own_entry);
  void read(json::view annotations);

  session api_;
  options options_;
  bool has_left_ = false;
  mutable std::mutex mutex_;
  /// The other replicas, by their annotations.
  std::map<std::string, observed_replica> seen_;
};

} // namespace troupe::kubernetes
