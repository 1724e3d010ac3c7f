#include "actors/ec2/launcher.hpp"

#include "actors/ec2/paperwork.hpp"

namespace troupe::ec2 {
namespace {

/// The token's instance was launched, and has since been terminated.
constexpr std::string_view token_is_spent = "IdempotentInstanceTerminated";

launch_spec request_for(const launch_record& record, const metadata& owner) {
  auto spec = record.spec;
  spec.tags = tags_for(spec.tags, owner);
  spec.tags[launch_tag] = record.client_token();
  return spec;
}

bool launched_nothing(const failure& why) {
  return !may_have_taken_effect(why) && why.kind != fault::conflict && why.code != token_is_spent;
}

} // namespace

task<outcome> launcher::launch() {
  if (!launched_) {
    auto obtaining = obtain();
    auto ended = co_await obtaining;
    if (!launched_)
      co_return ended;
  }
  pause_.reset();
  // If the record was lost and begun again, its token may be that of the instance to be replaced.
  auto recording = launched_->id == subject()->status.instance_id ? move_on() : record_id();
  co_return co_await recording;
}

task<outcome> launcher::obtain() {
  if (pause_.is_running())
    co_return pause_.sit_out();
  if (!turn_at_)
    turn_at_ = options_.pacer->take_turn(region_of(*subject()), self_.now());
  if (*turn_at_ > self_.now()) {
    auto later = again_after(*turn_at_ - self_.now());
    later.remark = "waiting for its turn to launch";
    co_return later;
  }

  const bool is_first = !subject()->record;
  const bool was_open = may_have_launched();
  auto record = subject()->record.value_or(launch_record{subject()->meta.uid});
  if (!was_open)
    record.spec = subject()->spec;
  record.is_open = true;
  auto opening = save_record(self_, record);
  if (const auto saved = co_await opening; !saved)
    co_return saved;
  turn_at_.reset();

  // A failure to look is no reason to stop, since the token makes the request safe.
  bool is_in_doubt = was_open;
  if (!is_first) {
    in_doubt_since_ = in_doubt_since_.value_or(self_.now());
    auto finding = find_by_tag(record);
    const auto found = co_await finding;
    launched_ = found ? *found : std::nullopt;
    if (found && self_.now() - *in_doubt_since_ >= longest_lag)
      is_in_doubt = false;
  }
  if (launched_)
    co_return done{};
  auto requesting = request(record, is_in_doubt);
  co_return co_await requesting;
}

task<outcome> launcher::request(launch_record record, bool is_in_doubt) {
  self_.step(step_kind::cloud, "RunInstances");
  auto running = options_.cloud->run(request_for(record, subject()->meta), record.client_token(),
                                     self_.permit());
  const auto ran = co_await running;
  const bool is_refused = !ran && launched_nothing(ran.error());
  knows_nothing_was_launched_ = is_refused && !is_in_doubt;
  if (!is_refused)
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
  auto closing = is_to_be_replaced ? move_on() : save_record(self_, record);
  if (const auto saved = co_await closing; !saved)
    co_return saved;
  auto reporting = report(self_, subject()->status, readiness_after(why));
  const auto reported = co_await reporting;
  co_return reported ? failed(why) : outcome{reported};
}

task<result<bool>> launcher::trace() {
  if (!launched_ && subject()->record) {
    auto finding = find_by_tag(subject()->record.value());
    const auto found = co_await finding;
    // A launch that was denied must not be kept by a lookup that is denied too.
    if (!found && may_have_launched()) {
      auto reporting = report_unreadable(self_, as_lasting(found.error()));
      const auto ended = co_await reporting;
      co_return ended.error.value();
    }
    launched_ = found ? *found : std::nullopt;
  }
  if (!launched_ || launched_->id == subject()->status.instance_id)
    co_return launched_ || !may_have_launched();
  auto recording = record_id();
  const auto recorded = co_await recording;
  co_return recorded ? result<bool>{true} : recorded.error();
}

task<result<done>> launcher::move_on() {
  launched_.reset();
  const auto& last = subject()->record.value();
  return save_record(self_, {.object_uid = last.object_uid,
                             .number = last.number + 1,
                             .replaces = subject()->status.instance_id,
                             .spec = subject()->spec});
}

task<result<sighting>> launcher::find_by_tag(launch_record record) {
  self_.step(step_kind::cloud, "look for the instance by its tag");
  auto finding = options_.cloud->find_by_tag(record.spec.region, launch_tag, record.client_token());
  const auto found = co_await finding;
  if (!found)
    co_return found.error();
  co_return found->empty() ? sighting{} : sighting{found->front()};
}

task<result<done>> launcher::record_id() {
  // Whatever the answer said, `pending` stands for an instance that reads may not show yet.
  auto fresh = launched_.value();
  fresh.state = "pending";
  auto reporting = report(self_, describing(subject()->status, fresh), readiness_of(fresh));
  auto reported = co_await reporting;
  if (reported)
    launched_.reset();
  co_return reported;
}

bool launcher::may_have_launched() const {
  return subject()->record && subject()->record->is_open && !knows_nothing_was_launched_;
}

} // namespace troupe::ec2
