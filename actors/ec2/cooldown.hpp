#pragma once

#include "actors/ec2/instance_rules.hpp"
#include "actors/runtime/controller.hpp"

namespace troupe::ec2 {

/// The pause after AWS has refused a write. Writing the refusal to status brings another reconcile
/// at once, so the runtime's own backoff would not keep the next call from following it.
class cooldown {
public:
  explicit cooldown(context& self) : self_(self) {}

  void begin(const failure& why) {
    last_failure_ = why;
    const bool passes_soon =
        is_transient(why) || why.kind == fault::conflict || why.kind == fault::not_found;
    ends_at_ = self_.now() + (passes_soon ? short_pause_ : long_pause_).next(self_.random());
  }

  void reset() {
    last_failure_.reset();
    ends_at_ = {};
    short_pause_.reset();
    long_pause_.reset();
  }

  bool is_running() const { return self_.now() < ends_at_; }
  /// The last refusal, until a write succeeds.
  const std::optional<failure>& last_failure() const { return last_failure_; }

  outcome wait() const {
    return again_after(ends_at_ - self_.now(), "pausing after " + to_string(last_failure_.value()));
  }

private:
  context& self_;
  std::optional<failure> last_failure_;
  instant ends_at_;
  backoff short_pause_{1s, 20s};
  backoff long_pause_{10s, 5min};
};

} // namespace troupe::ec2
