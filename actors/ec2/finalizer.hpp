#pragma once

#include "actors/ec2/instance_poller.hpp"
#include "actors/ec2/launcher.hpp"
#include "actors/ec2/status_writer.hpp"

namespace troupe::ec2 {

/// Holds a deleted object's finalizer until its instance is terminated, or is known not to exist.
class instance_finalizer {
public:
  instance_finalizer(context& self, compute& cloud, cooldown& pause, launcher& launches,
                     instance_poller& watch)
      : self_(self), cloud_(cloud), pause_(pause), launcher_(launches), poller_(watch) {}

  task<outcome> proceed();

private:
  /// How the reconcile is to end, if the instance may still be there.
  using early_outcome = std::optional<outcome>;

  task<early_outcome> end_instance();
  early_outcome wait_for_lost_launch();
  task<early_outcome> terminate();
  task<early_outcome> ask_to_terminate(instance seen);
  task<bool> is_gone(bool has_asked);

  shared<ec2_instance> subject() const { return self_.subject<ec2_instance>(); }
  std::string id() const { return instance_id_of(*subject()); }

  context& self_;
  compute& cloud_;
  cooldown& pause_;
  launcher& launcher_;
  instance_poller& poller_;
  std::optional<instant> searching_since_;
};

} // namespace troupe::ec2
