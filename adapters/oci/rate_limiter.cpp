#include "adapters/oci/rate_limiter.hpp"

namespace troupe::oci {

rate_limiter::rate_limiter(std::shared_ptr<executor> home, int per_second,
                           std::function<instant()> clock)
    : home_(std::move(home)),
      clock_(std::move(clock)),
      spacing_(per_second > 0 ? duration{1s} / per_second : 0s) {}

reply<done> rate_limiter::admit(const std::string& subject) {
  // While anyone waits, a timer is set.
  const bool is_first = turns_.empty();
  auto& line = waiting_[subject];
  if (line.empty())
    turns_.push_back(subject);
  auto admitted = line.emplace_back().get_reply();
  if (is_first)
    let_through();
  return admitted;
}

duration rate_limiter::time_to_wait() const {
  return paid_until_ + spacing_ - 1s - clock_();
}

void rate_limiter::let_through() {
  while (!turns_.empty() && time_to_wait() <= 0s) {
    paid_until_ = std::max(paid_until_, clock_()) + spacing_;
    const auto subject = std::move(turns_.front());
    turns_.pop_front();
    auto& line = waiting_.at(subject);
    line.front().answer(done{});
    line.pop_front();
    if (line.empty())
      waiting_.erase(subject);
    else
      turns_.push_back(subject);
  }
  if (!turns_.empty())
    home_->post_after(time_to_wait(), [this] { let_through(); });
}

} // namespace troupe::oci
