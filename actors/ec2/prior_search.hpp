#pragma once

#include "actors/ec2/reports.hpp"
#include "actors/runtime/context.hpp"
#include "messages/base/rejection.hpp"

namespace troupe::ec2 {

/// An earlier instance of the object, or a reason to wait. With neither, nothing stands in the way
/// of a launch.
struct prior_instance {
  /// One that exists, and is this object's to take.
  observed_instance own;
  /// Why there must be no launch for now, if that is so.
  std::optional<rejection> why_not_launch;
};

/// Before a launch with a new token, looks for an instance that an object of this name already has.
/// A restored object has a new UID, so its tokens would not stop a second launch.
class prior_search {
public:
  prior_search(context& self, compute& cloud) : self_(self), cloud_(cloud) {}

  task<result<prior_instance>> look();

private:
  task<result<prior_instance>> follow_copied_token();

  context& self_;
  compute& cloud_;
  std::optional<instant> searching_since_;
};

} // namespace troupe::ec2
