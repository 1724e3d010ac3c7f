// An Ec2Instance's actor launches its instance, keeps status and tags in step with it, and has
// it terminated at the end. Its waits are part of a reconcile, and hold no thread.

#include "actors/ec2/finalizer.hpp"
#include "actors/ec2/status_writer.hpp"

namespace troupe {
namespace {

using namespace ec2;

constexpr duration transition_poll = 5s;

class instance_actor final : public reconciler {
public:
  instance_actor(context& self, shared<ec2_options> options)
      : self_(self),
        options_(std::move(options)),
        pause_(self),
        launcher_(self, *options_, pause_),
        poller_(self, *options_->cloud) {}

  task<outcome> reconcile() override {
    ec2::show_conditions(self_, subject()->status.conditions);
    forget_what_is_outdated();
    if (self_.term() == 0)
      co_return not_leader();
    if (subject()->meta.deleting)
      co_return co_await finalizer_.proceed();

    if (id().empty()) {
      poller_.stop_watching();
      auto ended = co_await launcher_.launch();
      if (id().empty())
        co_return ended;
    }
    if (const auto claimed =
            co_await save_record(self_, subject()->record.value_or(record_of_takeover()));
        !claimed)
      co_return claimed;
    co_return co_await follow();
  }

private:
  /// After an edit, an operator's order, or a spell under another leader, a refusal tells nothing.
  void forget_what_is_outdated() {
    if (std::exchange(last_term_, self_.term()) != self_.term()) {
      launcher_.doubt();
      pause_.reset();
    }
    const auto intent = std::pair{subject()->meta.generation, subject()->meta.deleting};
    if (std::exchange(last_intent_, intent) != intent || self_.is_forced())
      pause_.reset();
  }

  /// Someone else launched it, and so applied none of our tags, and perhaps not the groups.
  launch_record record_of_takeover() const {
    launch_record record{
        .object_uid = subject()->meta.uid, .spec = subject()->spec, .has_dormant_groups = true};
    record.spec.tags.clear();
    return record;
  }

  task<result<done>> record_observation(const instance& seen) {
    auto record = subject()->record.value();
    record.account = seen.account;
    record.has_dormant_groups = has_dormant_groups(*subject()) && !seen.tags.contains(launch_tag)
                                && seen.security_groups != subject()->spec.security_groups;
    return save_record(self_, record);
  }

  task<outcome> follow() {
    const auto seen = co_await (subject()->status.state == "pending" ? await_start() : describe());
    if (self_.is_outdated())
      co_return done_with("the object has changed meanwhile");

    auto ended = co_await (!seen   ? report_unreadable(self_, seen.error())
                           : *seen ? reconcile_instance(**seen)
                                   : report_missing());
    if (!id().empty() && co_await poller_.keep_watching() && !ended.error)
      ended.again_after = 0s;
    co_return ended;
  }

  task<result<observed_instance>> describe() {
    self_.step(step_kind::cloud, "DescribeInstances");
    return poller_.look();
  }

  task<result<observed_instance>> await_start() {
    self_.step(step_kind::wait, "wait for the instance to start, by DescribeInstances");
    for (;;) {
      auto seen = co_await poller_.look();
      const bool is_starting = !seen   ? is_transient(seen.error())
                               : *seen ? (*seen)->state == "pending"
                                       : poller_.until_gone() > 0s;
      if (!is_starting || self_.is_outdated())
        co_return seen;
    }
  }

  task<outcome> reconcile_instance(instance seen) {
    if (const auto recorded = co_await record_observation(seen); !recorded)
      co_return recorded;
    auto ready = readiness_of(seen);
    if (has_dormant_groups(*subject()) && !subject()->spec.security_groups.empty())
      ready.why.message += "; it keeps the security groups that it had when it was taken over, "
                           "until securityGroups is edited";
    const auto needed = adjustment_for(*subject(), seen);
    const bool is_ours = !belongs_to_another(seen, subject()->meta);
    if (!is_ours) {
      ready = {truth::no,
               {"OwnedByAnother", "instance " + seen.id + " belongs to the object with UID "
                                      + seen.tags.at(owner_tag) + ", by its tag " + owner_tag}};
    } else if (seen.state == "running" || seen.state == "stopped") {
      if (const auto adjusted = co_await adjust(seen, needed); !adjusted)
        co_return adjusted;
      if (const auto& why = pause_.last_failure())
        ready = readiness_after(*why);
    }
    if (seen.state == "running")
      replacement_pause_.reset();

    if (const auto reported = co_await report(self_, describing(subject()->status, seen), ready);
        !reported)
      co_return reported;
    if (!is_ours)
      co_return done{};
    if (seen.state != "terminated")
      co_return next_check(seen, needed);
    co_return co_await replace_if_asked();
  }

  outcome next_check(const instance& seen, const adjustment& needed) const {
    if (seen.state == "stopping" || seen.state == "shutting-down")
      return again_after(transition_poll);
    if (pause_.is_running())
      return pause_.wait();
    // If the same drift is back by the next regular check, that check finds nothing new to report.
    const bool must_confirm = needed != adjustment{} && options_->drift_interval > 0s;
    return must_confirm ? again_after(options_->drift_interval) : outcome{};
  }

  /// Returns only failures to write the object. AWS's begin a pause, and show in status.
  task<result<done>> adjust(instance seen, adjustment needed) {
    if (pause_.is_running())
      co_return done{};
    auto applied = co_await apply(std::move(seen), std::move(needed));
    if (applied.failed_with(fault::not_leader))
      co_return applied;
    if (!applied) {
      self_.log(log_level::warning, "cannot change the instance: " + to_string(applied.error()));
      pause_.begin(applied.error());
      co_return done{};
    }
    pause_.reset();
    auto record = subject()->record.value();
    record.spec.tags = subject()->spec.tags;
    co_return co_await save_record(self_, record);
  }

  task<result<done>> apply(instance seen, adjustment needed) {
    auto& cloud = *options_->cloud;
    result<done> last = done{};
    if (needed.lacks_owner)
      last = co_await claim(self_, cloud);
    if (last && !needed.security_groups.empty()) {
      self_.step(step_kind::cloud, seen.primary_interface.empty()
                                       ? "ModifyInstanceAttribute"
                                       : "ModifyNetworkInterfaceAttribute");
      last = co_await cloud.set_security_groups(region(), seen, needed.security_groups,
                                                self_.permit());
    }
    // Removing comes before adding, since an instance holds only so many tags.
    if (last && !needed.tags_to_remove.empty()) {
      self_.step(step_kind::cloud, "DeleteTags");
      last = co_await cloud.remove_tags(region(), id(), needed.tags_to_remove, self_.permit());
    }
    if (last && !needed.tags_to_add.empty()) {
      self_.step(step_kind::cloud, "CreateTags");
      last = co_await cloud.add_tags(region(), id(), needed.tags_to_add, self_.permit());
    }
    co_return last;
  }

  /// EC2 does not show the instance.
  task<outcome> report_missing() {
    const auto ready = ready_condition(subject()->status);
    const bool was_seen_terminated = ready.reason == "Terminated";
    if (!was_seen_terminated && poller_.until_gone() > 0s)
      co_return again_after(poller_.until_gone());

    const auto status = describing(subject()->status, {.id = id(), .state = "terminated"});
    const auto why = was_seen_terminated
                         ? rejection{ready.reason, ready.message}
                         : rejection{"InstanceNotFound", "EC2 knows no instance " + id()};
    if (const auto reported = co_await report(self_, status, {truth::no, why});
        !reported || !subject()->replaces_when_terminated)
      co_return reported;
    // A wrong status mends itself, but a second instance does not.
    if (!was_seen_terminated && poller_.missing_for() < longest_lag)
      co_return again_after(longest_lag - poller_.missing_for());
    co_return co_await replace_if_asked();
  }

  /// An instance that dies as it starts, say for a key that it may not use, must not be relaunched
  /// in a tight loop.
  task<outcome> replace_if_asked() {
    if (!subject()->replaces_when_terminated)
      co_return done{};
    if (replacement_pause_.is_running())
      co_return replacement_pause_.wait();
    const auto old = id();
    if (const auto moved = co_await launcher_.move_on(); !moved)
      co_return moved;
    self_.announce({false, "Replacing", "launching another instance in place of " + old});
    replacement_pause_.begin({fault::rejected, "instance " + old + " was replaced"});
    co_return again_after(0s);
  }

  shared<ec2_instance> subject() const { return self_.subject<ec2_instance>(); }
  std::string id() const { return instance_id_of(*subject()); }
  std::string region() const { return region_of(*subject()); }

  context& self_;
  shared<ec2_options> options_;
  cooldown pause_;
  cooldown replacement_pause_{self_};
  launcher launcher_;
  instance_poller poller_;
  instance_finalizer finalizer_{self_, *options_->cloud, pause_, launcher_, poller_};
  leadership::term last_term_ = 0;
  std::pair<std::int64_t, bool> last_intent_;
};

} // namespace

controller instance_controller(const shared<ec2_options>& options) {
  return {std::string{ec2_instance::type.name}, &ec2_instance::type, nullptr,
          reconciler_of<instance_actor>(options)};
}

} // namespace troupe
