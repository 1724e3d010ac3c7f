#include "actors/ec2/instance_poller.hpp"

#include "actors/ec2/absence.hpp"
#include "actors/ec2/status_writer.hpp"

namespace troupe::ec2 {

task<result<observed_instance>> instance_poller::look() {
  const auto subject = self_.subject<ec2_instance>();
  instance_question question;

  question.region = region_of(*subject);
  question.instance_id = instance_id_of(*subject);
  auto asking = question.answer.get_reply();
  self_.publish_one(std::move(question));

  auto seen = co_await asking;
  if (seen)
    last_seen_ = *seen;
  if (seen && !*seen) {
    if (const auto confirmed = co_await confirm_absence(self_, cloud_); !confirmed)
      seen = confirmed.error();
  }
  if (!seen || *seen)
    missing_since_.reset();
  else if (!missing_since_)
    missing_since_ = self_.now();
  co_return seen;
}

task<bool> instance_poller::keep_watching() {
  const auto subject = self_.subject<ec2_instance>();
  const auto latest = co_await self_.find<instance_observation>(
      instance_observation::key_of(region_of(*subject), instance_id_of(*subject)));
  co_return latest && latest->seen != last_seen_;
}

void instance_poller::stop_watching() {
  missing_since_.reset();
  self_.publish<instance_question>({});
}

duration instance_poller::missing_for() const {
  return missing_since_ ? self_.now() - *missing_since_ : 0s;
}

duration instance_poller::until_gone() const {
  const bool has_been_shown = self_.subject<ec2_instance>()->status.state != "pending";
  return (has_been_shown ? longest_flicker : longest_lag) - missing_for();
}

} // namespace troupe::ec2
