#include "actors/load_balancer/remote_load_balancer.hpp"

#include <fmt/core.h>

namespace troupe {

task<result<done>> remote_load_balancer::read(work_request_observer on_seen) {
  fresh_since_.reset();
  auto ended = co_await read_when_quiet(std::move(on_seen));
  if (ended)
    reads_not_found_ = 0;
  else if (ended.failed_with(fault::not_found))
    ++reads_not_found_;
  co_return ended;
}

task<result<done>> remote_load_balancer::read_when_quiet(work_request_observer on_seen) {
  if (may_be_busy_) {
    const auto quiet = co_await await_quiet(self_, cloud_, id_, std::move(on_seen));
    if (!quiet)
      co_return quiet.error();
    may_be_busy_ = false;
  }
  self_.step(step_kind::cloud, "read the load balancer");
  auto found = co_await cloud_.get(id_);
  if (!found)
    co_return found.error();
  is_deleted_ = found->state == oci::lifecycle::deleted;
  if (forms_.restore(found->config))
    self_.log(log_level::info,
              "OCI spells the last write otherwise, which is taken to mean the same");
  if (!observed_ || *observed_ != *found)
    observed_ = share(std::move(*found));
  fresh_since_ = self_.now();
  co_return done{};
}

task<result<done>>
remote_load_balancer::write(oci::write change,
                            std::function<void(const std::string&)> on_accepted) {
  if (change.lone_backend && std::exchange(doubts_lone_backends_, false))
    change.lone_backend.reset();
  const auto etag = observed_->etag;
  const auto token = retry_token_for(change, etag);
  self_.step(step_kind::cloud, to_string(change));
  fresh_since_.reset();
  const auto accepted = co_await cloud_.apply(id_, change, {self_.permit(), token, etag});
  if (!accepted) {
    // A conflict may be someone else's write, still running.
    may_be_busy_ = may_have_taken_effect(accepted.error()) || accepted.failed_with(fault::conflict);
    if (may_have_taken_effect(accepted.error()))
      unanswered_ = {change, etag, token};
    doubts_lone_backends_ |=
        change.lone_backend
        && (accepted.failed_with(fault::rejected) || accepted.failed_with(fault::not_found));
    co_return accepted.error();
  }

  unanswered_.reset();
  on_accepted(*accepted);
  const auto accepted_at = self_.now();
  const auto ended = co_await await_work_request(self_, cloud_, *accepted, typical_write_time_);
  may_be_busy_ = !ended;
  if (!ended)
    co_return ended.error();
  if (ended->state == oci::work_request::progress::failed) {
    doubts_lone_backends_ |= change.lone_backend.has_value();
    co_return failure_of(*ended);
  }
  forms_.write_succeeded(change);
  // One slow write must not make the next be looked for late.
  const duration taken = self_.now() - accepted_at;
  typical_write_time_ =
      typical_write_time_ > 0s ? std::min(taken, typical_write_time_ * 5 / 4) : taken;
  if (taken >= slow_write)
    typical_write_time_ = std::max(typical_write_time_, slow_write);
  is_deleted_ = std::holds_alternative<oci::whole_load_balancer>(change.part);
  co_return done{};
}

/// A write that got no answer may still arrive, so the same write again carries the same token.
std::string remote_load_balancer::retry_token_for(const oci::write& change,
                                                  const std::string& etag) {
  if (unanswered_ && unanswered_->change == change && unanswered_->etag == etag)
    return unanswered_->retry_token;
  return fmt::format("troupe-{:016x}", self_.random()());
}

} // namespace troupe
