#include "actors/edge/edge_actor.hpp"

#include "actors/common/writes.hpp"
#include "actors/load_balancer/work_requests.hpp"

namespace troupe {
namespace {

/// About as many as a look at the security rules takes, which is the largest.
constexpr int reads_per_look = 5;
constexpr duration transition_poll = 1s;

/// A conflict or a 5xx is usually gone at the next try.
constexpr int passing_failures_tolerated = 3;

bool may_be_a_permission(const failure& why) {
  return why.kind == fault::not_found || why.kind == fault::denied;
}

bool is_recorded(const edge_places& places, const edge_places& recorded) {
  return std::ranges::all_of(places, [&](const auto& each) {
    return std::ranges::includes(find_or_empty(recorded, each.first), each.second);
  });
}

} // namespace

edge_actor::edge_actor(context& self, const gateway_options& options, std::string part,
                       oci::edge_service& service)
    : self_(self),
      owner_{self.subject_key().name, options.naming},
      part_(std::move(part)),
      service_(service),
      drift_(options, reads_per_look) {}

task<outcome> edge_actor::reconcile() {
  const auto demand = co_await self_.find<edge_demand>(self_.subject_key());
  const auto recorded = co_await read_recorded();
  if (self_.term() == 0)
    co_return not_leader();
  if (!demand || demand->term != self_.term())
    co_return done{};
  if (demand_ && demand_->term != demand->term)
    report_ = {};
  const bool has_news = demand != demand_ || recorded != recorded_ || self_.is_forced();
  demand_ = demand;
  recorded_ = recorded;
  if (!has_news && self_.now() < next_look())
    co_return await_next_look();
  settled_at_.reset();
  next_look_at_ = {};

  self_.step(step_kind::cloud, "read what OCI holds");
  auto step = co_await plan(*demand, recorded);
  // A failure to look is no sign that what was in place has gone.
  if (!step)
    co_return back_off("read what OCI holds", step.error(), is_settled());
  const bool was_settled = is_settled();
  report_ = std::move(step->report);
  if (!step->write && !step->is_in_transition) {
    error_.reset();
    failures_ = 0;
    pause_.reset();
    publish(report_.shortfall);
    settled_at_ = self_.now();
    co_return await_next_look();
  }
  // A rule for a new port takes a moment, which is no news to a Gateway that is being served.
  const bool is_routine =
      was_settled && step->write && std::holds_alternative<oci::group_rules>(step->write->part);
  publish(error_ || is_routine ? error_ : rules::pending("OCI"));
  if (!step->write)
    co_return look_again_after(transition_poll);
  if (step->write->action != oci::write::verb::remove && !is_recorded(report_.places, recorded))
    co_return waiting_for("its Gateway to record where it writes");
  co_return co_await write(std::move(*step->write));
}

/// The intents have it sooner than the demand would, whose author may be waiting on a write.
task<edge_places> edge_actor::read_recorded() {
  edge_places all;
  for (const auto& intent :
       co_await self_.select<gateway_intent>(gateway::claiming(owner_.load_balancer_id)))
    for (const auto& [key, places] : intent->recorded_edge)
      all[key].insert(places.begin(), places.end());
  co_return all;
}

task<outcome> edge_actor::write(oci::edge_write change) {
  const auto description = to_string(change);
  if (unanswered_.first != description)
    unanswered_ = {description, fmt::format("{:016x}{:016x}", self_.random()(), self_.random()())};
  self_.step(step_kind::cloud, description);
  const auto accepted = co_await service_.apply(change, {self_.permit(), unanswered_.second, {}});
  if (accepted || !may_have_taken_effect(accepted.error()))
    unanswered_ = {};
  if (!accepted)
    co_return back_off(description, accepted.error());
  if (!accepted->empty()) {
    const auto ended = co_await await_work_request(self_, service_, *accepted);
    if (!ended || ended->state == oci::work_request::progress::failed)
      co_return back_off(description, ended ? failure_of(*ended) : ended.error());
  }
  self_.log(log_level::info, "done: " + description);
  co_return again_after(0s);
}

bool edge_actor::is_settled() const {
  return report_.id && !report_.shortfall && report_.asked == demand_->asked;
}

rejection edge_actor::describe(const std::string& attempt, const failure& why) const {
  const auto message = "cannot " + attempt + ": " + to_string(why);
  if (!may_be_a_permission(why))
    return {"CloudError", message};
  return {"NotAuthorizedOrNotFound",
          message + ". Check the OCIDs in the config, and that IAM has: " + statements(*demand_)};
}

outcome edge_actor::back_off(const std::string& attempt, const failure& why, bool is_harmless) {
  if (why.kind == fault::not_leader)
    return why;
  const auto told = describe(attempt, why);
  self_.log(log_level::warning, told.message, why.request_id);
  const bool is_lasting = may_be_a_permission(why) || why.kind == fault::rejected;
  if (is_lasting || (++failures_ >= passing_failures_tolerated && !is_harmless)) {
    // A request's id would make a new status of every try.
    error_ = describe(attempt, {why.kind, why.message, why.code});
    publish(error_);
  }
  return look_again_after(pause_.next(self_.random()), "OCI failed to " + attempt);
}

outcome edge_actor::look_again_after(duration delay, std::string why) {
  next_look_at_ = self_.now() + delay;
  return again_after(delay, std::move(why));
}

instant edge_actor::next_look() {
  return settled_at_ ? drift_.next_after(*settled_at_, self_.now()) : next_look_at_;
}

outcome edge_actor::await_next_look() {
  const auto due = next_look();
  return due == instant::max() ? outcome{} : again_after(due - self_.now());
}

void edge_actor::publish(std::optional<rejection> shortfall) {
  report_.meta.key = edge_report::key_of(part_, owner_.load_balancer_id);
  report_.term = self_.term();
  report_.asked = demand_->asked;
  report_.gateways = demand_->gateways;
  report_.shortfall = std::move(shortfall);
  self_.publish(std::vector{report_});

  std::vector<condition> conditions;
  rules::condition_editor{conditions, {}}.set_true_unless("Ready", report_.shortfall,
                                                          report_.summary);
  std::vector<shown_condition> shown;
  add_shown(shown, "", conditions);
  self_.show_conditions(std::move(shown));
  edge_debug_state detail;
  detail.report = report_;
  self_.show(share(std::move(detail)));
}

} // namespace troupe
