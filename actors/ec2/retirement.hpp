#pragma once

#include "actors/ec2/launcher.hpp"
#include "actors/ec2/lookout.hpp"
#include "actors/ec2/paperwork.hpp"

namespace troupe::ec2 {

/// Holds a deleted object's finalizer until its instance is terminated, or is known not to exist.
class retirement {
public:
  retirement(context& self, compute& cloud, cooldown& pause, launcher& launches, lookout& watch)
      : self_(self), cloud_(cloud), pause_(pause), launcher_(launches), lookout_(watch) {}

  task<outcome> proceed();

private:
  /// How the reconcile is to end, if the instance may still be there.
  using hindrance = std::optional<outcome>;

  task<hindrance> end_instance();
  hindrance wait_for_lost_launch();
  task<hindrance> terminate();
  task<hindrance> ask_to_terminate(instance seen);
  task<bool> is_gone(bool has_asked);

  shared<ec2_instance> subject() const { return self_.subject<ec2_instance>(); }
  std::string id() const { return instance_id_of(*subject()); }

  context& self_;
  compute& cloud_;
  cooldown& pause_;
  launcher& launcher_;
  lookout& lookout_;
  std::optional<instant> searching_since_;
};

} // namespace troupe::ec2
