#include "actors/ec2/launcher.hpp"

#include "actors/ec2/absence.hpp"
#include "actors/ec2/status_writer.hpp"

namespace troupe::ec2 {
namespace {

/// The token's instance was launched, and has since been terminated.
constexpr std::string_view token_is_spent = "IdempotentInstanceTerminated";
constexpr duration hold_interval = 30s;

launch_spec request_for(const ec2_instance& subject) {
  auto spec = subject.spec;
  spec.tags = tags_for(spec.tags, subject.meta);
  spec.tags[launch_tag] = subject.record.value().client_token();
  return spec;
}

bool launched_nothing(const failure& why) {
  return !may_have_taken_effect(why) && why.kind != fault::conflict && why.code != token_is_spent;
}

} // namespace

task<outcome> launcher::launch() {
  if (!launched_) {
    auto ended = co_await obtain();
    if (!launched_)
      co_return ended;
  }
  pause_.reset();
  co_return co_await (launched_->id == subject()->status.instance_id ? keep_or_move_on()
                                                                     : record_id());
}

/// The instance to be replaced has turned up. Either it is alive, whatever the record says; or the
/// record was lost and begun again, and its token is that instance's.
task<result<done>> launcher::keep_or_move_on() {
  if (launched_.value().state == "terminated")
    return move_on();
  launched_.reset();
  auto record = subject()->record.value();
  record.replaces.clear();
  return save_record(self_, record);
}

task<outcome> launcher::obtain() {
  if (pause_.is_running())
    co_return pause_.wait();
  if (!turn_at_)
    turn_at_ = options_.launch_turns->take_turn(region_of(*subject()), self_.now());
  if (*turn_at_ > self_.now())
    co_return again_after(*turn_at_ - self_.now(), "waiting for its turn to launch");

  co_return co_await (may_have_launched() ? resume_launch() : begin_launch());
}

task<outcome> launcher::begin_launch() {
  const auto prior = co_await prior_.look();
  if (!prior) {
    pause_.begin(prior.error());
    const auto reported = co_await report(self_, subject()->status, readiness_after(prior.error()));
    co_return reported ? failed(prior.error()) : outcome{reported};
  }
  launched_ = prior->own;
  if (launched_)
    co_return done{};
  if (prior->why_not_launch)
    co_return co_await hold(*prior->why_not_launch);
  // EC2 binds a token to its parameters even when it has no capacity for them.
  const auto& last = subject()->record;
  if (const auto saved = co_await open_record(last && last->spec != subject()->spec); !saved)
    co_return saved;
  co_return co_await request(false);
}

task<outcome> launcher::resume_launch() {
  const auto record = subject()->record.value();
  in_doubt_since_ = in_doubt_since_.value_or(self_.now());
  const auto found = co_await find_by_tag(record);
  launched_ = found ? *found : std::nullopt;
  if (launched_)
    co_return done{};
  const bool is_in_doubt = !found || self_.now() - *in_doubt_since_ < longest_lag;
  const bool needs_new_token = is_token_taken_ || record.spec != subject()->spec;
  // A failure to look is no reason not to repeat a request, since the token makes that safe; but
  // only in its own account.
  if (!found && (needs_new_token || found.error().code == looking_elsewhere))
    co_return co_await report_unreadable(self_, found.error());
  if (needs_new_token && is_in_doubt)
    co_return waiting_for("EC2 to show whether an earlier request launched an instance",
                          tag_search_interval);
  if (needs_new_token) {
    if (const auto saved = co_await open_record(true); !saved)
      co_return saved;
  }
  co_return co_await request(is_in_doubt);
}

task<outcome> launcher::hold(rejection why) {
  const auto reported = co_await report(self_, subject()->status, {truth::no, std::move(why)});
  co_return reported ? again_after(hold_interval) : outcome{reported};
}

task<result<done>> launcher::open_record(bool needs_new_token) {
  // If STS does not say, the first sight of the instance will.
  const auto account = co_await options_.cloud->account(subject()->spec.region);
  auto record = subject()->record.value_or(launch_record{subject()->meta.uid});
  record.number += needs_new_token ? 1 : 0;
  record.is_open = true;
  record.spec = subject()->spec;
  record.account = account ? *account : "";
  const auto saved = co_await save_record(self_, record);
  if (saved)
    is_token_taken_ = false;
  co_return saved;
}

task<outcome> launcher::request(bool is_in_doubt) {
  turn_at_.reset();
  auto record = subject()->record.value();
  self_.step(step_kind::cloud, "RunInstances");
  const auto ran =
      co_await options_.cloud->run(request_for(*subject()), record.client_token(), self_.permit());
  const bool is_rejected = !ran && launched_nothing(ran.error());
  knows_nothing_was_launched_ = is_rejected && !is_in_doubt;
  is_token_taken_ = ran.failed_with(fault::conflict);
  if (!is_rejected && !(is_token_taken_ && is_in_doubt))
    in_doubt_since_ = self_.now();
  if (ran) {
    self_.log(log_level::info, "launched " + ran->id);
    launched_ = *ran;
    co_return done{};
  }
  const auto& why = ran.error();
  if (why.kind == fault::not_leader)
    co_return why;
  pause_.begin(why);

  // The record goes first, so that whoever deletes the object on seeing the error need not wait.
  record.is_open = !knows_nothing_was_launched_;
  const bool is_to_be_replaced = why.code == token_is_spent && subject()->replaces_when_terminated;
  if (const auto saved = co_await (is_to_be_replaced ? move_on() : save_record(self_, record));
      !saved)
    co_return saved;
  const auto reported = co_await report(self_, subject()->status, readiness_after(why));
  co_return reported ? failed(why) : outcome{reported};
}

task<result<bool>> launcher::trace() {
  if (!launched_ && subject()->record) {
    const auto found = co_await find_by_tag(subject()->record.value());
    // A launch that was denied must not be kept by a lookup that is denied too.
    if (!found && may_have_launched()) {
      const auto ended = co_await report_unreadable(self_, as_lasting(found.error()));
      co_return ended.error.value();
    }
    launched_ = found ? *found : std::nullopt;
  }
  if (!launched_ || launched_->id == subject()->status.instance_id)
    co_return launched_ || !may_have_launched();
  const auto recorded = co_await record_id();
  co_return recorded ? result<bool>{true} : recorded.error();
}

task<result<done>> launcher::move_on() {
  launched_.reset();
  is_token_taken_ = false;
  const auto& last = subject()->record.value();
  return save_record(self_, {.object_uid = last.object_uid,
                             .number = last.number + 1,
                             .replaces = subject()->status.instance_id,
                             .spec = subject()->spec});
}

task<result<observed_instance>> launcher::find_by_tag(launch_record record) {
  self_.step(step_kind::cloud, "look for the instance by its tag");
  const auto found =
      co_await options_.cloud->find_by_tag(record.spec.region, launch_tag, record.client_token());
  if (!found)
    co_return found.error();
  if (!found->empty())
    co_return observed_instance{found->front()};
  const auto confirmed = co_await confirm_absence(self_, *options_.cloud);
  co_return confirmed ? result<observed_instance>{observed_instance{}} : confirmed.error();
}

task<result<done>> launcher::record_id() {
  // Whatever the answer said, `pending` stands for an instance that reads may not show yet.
  auto fresh = launched_.value();
  fresh.state = "pending";
  auto reported = co_await report(self_, describing(subject()->status, fresh), readiness_of(fresh));
  if (reported)
    launched_.reset();
  co_return reported;
}

bool launcher::may_have_launched() const {
  return subject()->record && subject()->record->is_open && !knows_nothing_was_launched_;
}

} // namespace troupe::ec2
