#pragma once

#include "actors/ec2/reports.hpp"
#include "actors/runtime/context.hpp"

namespace troupe::ec2 {

/// Looks at an object's instance through its region's actor, and tells one that reads do not show
/// yet from one that is gone.
class instance_poller {
public:
  /// An instance that has been shown before can still be missing from a read or two.
  static constexpr duration longest_flicker = 10s;

  instance_poller(context& self, compute& cloud) : self_(self), cloud_(cloud) {}

  /// Takes up to a second. A loop around it is therefore a poll.
  task<result<observed_instance>> look();

  /// Brings another reconcile when a regular check finds the instance changed. Returns whether one
  /// has done so already, since the last look.
  task<bool> keep_watching();
  void stop_watching();

  /// Counts from the first of the present run of looks that did not find it.
  duration missing_for() const;
  /// How much longer it has to stay missing to count as gone.
  duration until_gone() const;

private:
  context& self_;
  compute& cloud_;
  observed_instance last_seen_;
  std::optional<instant> missing_since_;
};

} // namespace troupe::ec2
