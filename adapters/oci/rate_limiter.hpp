#pragma once

#include "messages/coroutines/reply.hpp"

#include <deque>
#include <map>

namespace troupe::oci {

/// Lets so many calls through each second, after a burst of as many. Those that have to wait take
/// turns by subject, so a busy load balancer delays another by one call at most. Use it only on
/// `home`.
class rate_limiter {
public:
  /// A rate of 0 sets no limit.
  rate_limiter(std::shared_ptr<executor> home, int per_second,
               std::function<instant()> clock = std::chrono::steady_clock::now);

  reply<done> admit(const std::string& subject);

private:
  duration time_to_wait() const;
  void let_through();

  std::shared_ptr<executor> home_;
  std::function<instant()> clock_;
  duration spacing_;
  /// When the calls so far would have ended, had they been evenly spaced.
  instant paid_until_;

  std::map<std::string, std::deque<promise<done>>> waiting_;
  /// The subjects that have a call waiting, the next first.
  std::deque<std::string> turns_;
};

} // namespace troupe::oci
