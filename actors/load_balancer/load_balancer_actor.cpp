// The load-balancer actor makes every write to one OCI load balancer. A reconcile makes at most
// one, and waits for it. Whatever changes meanwhile collapses into the next reconcile, which plans
// afresh: that is all there is to batching, and an idle load balancer never waits for a batch.

#include "actors/load_balancer/load_balancer_actor.hpp"

#include "actors/common/drift_timer.hpp"
#include "actors/common/reads.hpp"
#include "actors/load_balancer/aliased_cloud.hpp"
#include "actors/load_balancer/display.hpp"
#include "actors/load_balancer/failure_tracker.hpp"
#include "actors/load_balancer/input_barrier.hpp"
#include "actors/load_balancer/load_balancer_meter.hpp"
#include "actors/load_balancer/refusal_tracker.hpp"
#include "actors/load_balancer/remote_load_balancer.hpp"
#include "actors/load_balancer/reporter.hpp"
#include "actors/load_balancer/subnet_reader.hpp"
#include "actors/load_balancer/write_chooser.hpp"
#include "actors/rules/compile/proxy_set.hpp"
#include "actors/rules/diff/forecast.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/pinned_slots.hpp"
#include "actors/rules/progress/health_progress.hpp"
#include "actors/rules/progress/policy_progress.hpp"

namespace troupe {
namespace {

constexpr duration transition_poll = 2s;
constexpr duration busy_poll = 1s;

/// What a leader learns of OCI. None of it can be trusted after another may have led.
struct leader_state {
  leader_state(context& self, const gateway_options& options, const std::string& id)
      : term(self.term()),
        cloud(options.cloud_for(balancer_of(id))),
        remote(self, cloud, id),
        failures(self.random()),
        refusals(self.random()),
        meter(options.meter, id),
        subnets(self, cloud),
        reports(self) {}

  leadership::term term;
  aliased_cloud cloud;
  remote_load_balancer remote;
  failure_tracker failures;
  refusal_tracker refusals;
  write_chooser chooser;
  load_balancer_meter meter;
  subnet_reader subnets;
  reporter reports;
  /// The last plan left nothing to write or to wait for. It stands until what it was made from
  /// changes.
  bool is_settled = false;
};

class load_balancer_actor final : public reconciler {
public:
  load_balancer_actor(context& self, shared<gateway_options> options)
      : self_(self),
        options_(std::move(options)),
        id_(self.subject_key().name),
        naming_(options_->naming_for(balancer_of(id_))),
        default_limits_(options_->limits_for(balancer_of(id_))),
        display_(self, {id_, {naming_}, default_limits_}) {}

  task<outcome> reconcile() override {
    const bool leads = follow_leadership();
    const bool has_news = co_await collect_inputs();
    display_.show_inputs(has_inputs_ && has_news ? &inputs_ : nullptr, shared_supply(), awaited_);
    if (!has_inputs_)
      co_return waiting_for(awaited_ + " to report");
    if (!leads) {
      display_.show_cloud(nullptr, {});
      co_return not_leader();
    }

    if (leader_->cloud.use_aliases_of(inputs_.intents))
      remote().forget();
    if (self_.is_forced())
      remote().doubt();

    const bool was_settled = leader_->is_settled && !has_news && !self_.is_forced();
    leader_->is_settled = false;
    if (!is_paused() && is_read_due())
      co_return co_await read(was_settled);
    if (was_settled && self_.now() < next_subnet_read())
      co_return settle();
    if (!remote().observed() || remote().is_missing()) {
      reports().report_unseen(inputs_, remote(), failures().standing().overall);
      display_.show_cloud(nullptr, failures().standing());
      co_return await_next_change();
    }

    if (is_held_elsewhere()) {
      reports().report_held_elsewhere(inputs_);
      display_.show_cloud(remote().observed(), {rules::held_elsewhere_failure(id_, false)});
      co_return await_next_change();
    }

    co_return co_await (self_.now() >= next_subnet_read() ? read_subnets() : converge());
  }

private:
  task<outcome> converge() {
    const auto desired = make_desired_state();
    leader_->meter.record_slots(
        observed().config, limits_,
        rules::count_pinned_slots(layout_->placed, observed().config, naming_));
    chooser().follow(layout_->placed, self_.now());
    const rules::comparison state{desired.wanted, observed().config, desired.ours, limits_};
    const auto excluded = rules::with_waiting_routes(failures().exclusions_at(self_.now()), state,
                                                     layout_->placed, supply());
    const auto retained = co_await follow_retained_sets(
        self_, state, layout_->placed, supply(), excluded, known_groups_,
        !excluded.backed_off_routes.empty() || has_held_routes());
    const plan_basis plan{inputs_, *services_, *layout_, observed(), here_, state};
    if (awaited_.empty())
      report(plan, desired.remarks, retained);
    reports().publish_to_helpers(plan, has_held_routes());
    display_.show_cloud(remote().observed(), failures().standing());
    const bool may_write = !is_paused() && !observed().is_in_transition() && !is_busy()
                           && !chooser().waits_until(collected_at_);
    if (const auto next = may_write ? choose_write(plan, retained, excluded) : std::nullopt)
      co_return co_await write(*next);
    const bool is_done = may_write && awaited_.empty() && failures().empty() && retained.empty();
    co_return is_done ? settle() : await_next_change();
  }

  outcome settle() {
    leader_->is_settled = true;
    drop_small_layout();
    return await_next_change();
  }

  void drop_small_layout() {
    if (!layout_ || layout_->placed.routes.size() >= many_routes)
      return;
    layout_.reset();
    reports().forget_basis();
  }

  // -- What is wanted -----------------------------------------------------------------------------

  /// While a report is awaited, the last complete inputs stand, so that endpoints are still
  /// followed. Returns whether anything has changed.
  task<bool> collect_inputs() {
    auto present = co_await collect_once_quiet(self_, policy_uids_in(inputs_.serving), [this] {
      return collect_gateways_and_routes(self_, id_, options_);
    });
    awaited_ = present.intents.empty() ? "a Gateway" : present.awaited;
    const bool has_new_inputs = awaited_.empty() && present != inputs_;
    if (has_new_inputs)
      take_inputs(std::move(present));
    const auto here = co_await find_holder(self_, naming_);
    auto services = co_await collect_supply();
    if (awaited_.empty())
      awaited_ = services.awaited;
    const bool has_news = has_new_inputs || here != here_ || services != *services_;
    here_ = here;
    if (has_news)
      services_ = share(std::move(services));
    co_return has_news;
  }

  void take_inputs(load_balancer_inputs present) {
    if (leader_ && present.serving != inputs_.serving)
      retry_edited_routes(present.serving);
    named_services_.follow(inputs_.serving, present.serving);
    inputs_ = std::move(present);
    has_inputs_ = true;
    limits_ = rules::limits_for(inputs_.serving, default_limits_);
  }

  /// An edit may have mended what OCI refused.
  void retry_edited_routes(const std::vector<rules::gateway_input>& serving) {
    failures().hasten(self_.now());
    for (const auto& route : rules::reports_dropped(inputs_.serving, serving)) {
      failures().forget(rules::tag_of(route->id()));
      leader_->refusals.forget(rules::tag_of(route->id()));
    }
  }

  task<service_inputs> collect_supply() {
    collected_at_ = self_.now();
    auto services = co_await collect_services(self_, inputs_, named_services_);
    co_await collect_health(self_, services);
    co_await collect_own_group(self_, inputs_, services);
    co_await collect_firewall(self_, inputs_, services);
    if (options_->fallback)
      co_await collect_proxy(self_, *options_->fallback, !passed_ports().empty(), services);
    if (leader_)
      add_what_leader_knows(services.supply);
    co_return services;
  }

  /// Those that OCI is known to pass through.
  std::map<int, int> passed_ports() {
    return leader_ && remote().observed() ? rules::passed_ports_in(observed().config, naming_)
                                          : std::map<int, int>{};
  }

  /// A port that is passed through has no set of a route's, and may have other tenants.
  std::set<int> frozen_ports() {
    auto ports = filtered(inputs_.ports_of_frozen_streams,
                          [passed = passed_ports()](int port) { return !passed.contains(port); });
    ports.insert(inputs_.frozen_ports.begin(), inputs_.frozen_ports.end());
    return ports;
  }

  void add_what_leader_knows(rules::backend_supply& supply) {
    supply.write_time = remote().typical_write_time();
    supply.refused = leader_->refusals.standing_at(self_.now());
    if (!supply.proxy)
      return;
    supply.proxy->mark_key = options_->mark_key;
    supply.proxy->sources = leader_->subnets.blocks();
    supply.proxy->why_unusable = leader_->subnets.failure_message();
  }

  rules::desired_state make_desired_state() {
    const rules::ownership ours{naming_, frozen_ports(), inputs_.frozen_routes};
    update_layout(rules::observe_usage(observed().config, ours, inputs_.serving, supply()));
    return rules::desired_state_of(*layout_, supply(), observed().config, ours, limits_);
  }

  /// The layout is kept, so that an endpoint change does not redo the work.
  void update_layout(rules::observed_usage held) {
    if (layout_ && layout_->serving == inputs_.serving && layout_->held == held)
      return;
    layout_ = share(rules::lay_out(inputs_.serving, std::move(held), naming_, limits_));
    note_groups(known_groups_, layout_->placed, observed().config);
  }

  bool has_held_routes() {
    const auto known = failures().standing();
    return !known.by_route.empty() || !known.by_target.empty() || !inputs_.frozen_routes.empty()
           || !inputs_.frozen_ports.empty() || !layout_->placed.kept_routes.empty();
  }

  bool is_held_elsewhere() {
    return here_.is_held_elsewhere(observed())
           && std::ranges::none_of(inputs_.intents, &gateway_intent::is_claiming);
  }

  // -- Reading and writing ------------------------------------------------------------------------

  /// Returns whether this replica leads.
  bool follow_leadership() {
    if (leader_ && leader_->term != self_.term())
      leader_.reset();
    if (!leader_ && self_.term() != 0) {
      leader_ = std::make_unique<leader_state>(self_, *options_, id_);
      self_.wake_when_term_ends();
    }
    return leader_ != nullptr;
  }

  /// A read ends the reconcile, so that the next plans on what is wanted after the wait, not
  /// before. A drift check that finds no change needs no plan.
  task<outcome> read(bool was_settled) {
    const auto before = remote().observed();
    const auto fresh =
        co_await remote().read([this](const oci::work_request& seen) { display_.follow(seen); });
    if (fresh) {
      failures().read_succeeded();
      display_.show_read();
    } else {
      log_failure("cannot read the load balancer", fresh.error());
      failures().read_failed(fresh.error(), self_.now());
    }
    if (!fresh || !was_settled || remote().observed() != before)
      co_return again_after(0s);
    display_.show_cloud(remote().observed(), {});
    co_return settle();
  }

  task<outcome> read_subnets() {
    std::ignore = co_await leader_->subnets.read(observed().subnet_ids);
    co_return again_after(0s);
  }

  std::optional<rules::planned_write> choose_write(const plan_basis& plan,
                                                   const retained_sets& retained,
                                                   const rules::exclusions& excluded) {
    if (awaited_.empty() && plan.is_ready_to_be_destroyed())
      return unless_backed_off({{oci::write::verb::remove, oci::whole_load_balancer{}}}, excluded);
    const auto tags = awaited_.empty() ? plan.tag_write() : std::nullopt;
    // The other cluster goes on writing until it sees the tag.
    if (here_.is_held_elsewhere(observed()))
      return unless_backed_off(tags, excluded);
    auto structural =
        awaited_.empty() ? rules::next_structural_write(plan.state, excluded) : std::nullopt;
    return chooser().choose(plan.state, retained, excluded, std::move(structural), tags);
  }

  task<outcome> write(rules::planned_write next) {
    if (!next.warning.empty())
      self_.log(log_level::warning, next.warning);
    const auto changes = rules::count_changes(next, observed().config);
    const auto description = to_string(leader_->cloud.as_stored(next.change));
    display_.write_began(next.change, changes);
    const auto written = co_await remote().write(
        next.change, [this](const std::string& id) { display_.write_accepted(id); });
    display_.write_ended(written);
    if (written.failed_with(fault::not_leader))
      co_return written.error();
    if (written) {
      self_.log(log_level::info, "done: " + description);
      failures().write_succeeded(next, self_.now());
      leader_->meter.record_write(next.change, changes, self_.now());
    } else {
      auto why = written.error();
      log_failure("cannot " + description, why);
      why.message = "cannot " + description + ": " + why.message;
      failures().write_failed(next, why, self_.now());
      if (why.kind == fault::rejected)
        note_refusal(next, written.error());
    }
    co_return again_after(0s, written ? "" : "OCI failed to " + description);
  }

  /// With the proxy, a route that is to blame gets plainer guards, and then none. Those must be
  /// written at once, since the rules below it would otherwise take its requests.
  void note_refusal(const rules::planned_write& attempt, const failure& why) {
    leader_->refusals.write_refused(
        attempt, why, layout_->placed.stage == rules::fallback_stage::off, self_.now());
    const auto route = attempt.route_to_blame();
    if (route && layout_->placed.stage == rules::fallback_stage::on
        && leader_->refusals.standing_at(self_.now()).of_route(*route).times <= 2)
      failures().forget(*route);
  }

  void log_failure(const std::string& what, const failure& why) const {
    self_.log(log_level::warning, what + ": " + to_string(why), why.request_id);
  }

  // -- Timing -------------------------------------------------------------------------------------

  bool is_paused() { return self_.now() < failures().paused_until(); }
  bool is_read_due() { return self_.now() >= next_read(); }

  bool is_busy() { return observed().state == oci::lifecycle::updating; }

  instant next_read() {
    const auto last = remote().fresh_since();
    if (remote().is_deleted())
      return instant::max();
    if (!last)
      return {};
    if (observed().is_in_transition())
      return *last + transition_poll;
    if (is_busy())
      return *last + busy_poll;
    return drift_.next_after(*last, self_.now());
  }

  /// Only the proxy needs them.
  instant next_subnet_read() {
    const auto& latest = remote().observed();
    const bool is_needed = supply().proxy && latest && !remote().is_missing()
                           && !is_held_elsewhere()
                           && (rules::has_proxy_set(latest->config, naming_)
                               || std::ranges::any_of(inputs_.serving, [](const auto& each) {
                                    return each.intent->traffic.wants_fallback();
                                  }));
    return is_needed ? leader_->subnets.next_read() : instant::max();
  }

  outcome await_next_change() {
    const auto now = self_.now();
    const auto wake_at =
        is_paused()
            ? failures().paused_until()
            : std::min({next_read(), next_subnet_read(),
                        chooser().waits_until(collected_at_).value_or(instant::max()),
                        failures().next_retry(now).value_or(instant::max()),
                        leader_->refusals.next_lapse(collected_at_).value_or(instant::max())});
    auto next = awaited_.empty() ? outcome{} : waiting_for(awaited_ + " to report");
    if (wake_at != instant::max())
      next.again_after = wake_at - now;
    return next;
  }

  // -- Telling other actors -----------------------------------------------------------------------

  void report(const plan_basis& plan, const rules::remarks_by_set& remarks,
              const retained_sets& retained) {
    const auto& state = plan.state;
    const auto unfinished = unfinished_targets(plan, retained);
    failures().keep_only(unfinished, rules::routes_out_of_place(state));

    const auto known = failures().standing();
    const auto& placed = layout_->placed;
    const rules::route_judge judge{id_, state, placed, remarks, known, supply()};
    const auto routes = reports().publish_routes(judge, {layout_, &placed}, shared_supply());
    reports().publish_gateways(plan, routes, known);
    leader_->meter.record_health(rules::health_by_port(placed, supply(), naming_));
    leader_->meter.follow_routes(routes, self_.now());
    leader_->meter.follow_backend_sets(placed, supply().services, unfinished, self_.now());
    reports().publish(rules::policy_outcomes(inputs_.serving, state, placed, known, supply()));
  }

  static std::set<std::string> unfinished_targets(const plan_basis& plan,
                                                  const retained_sets& retained) {
    auto unfinished = rules::differing_targets(plan.state);
    for (const auto& change : endpoint_writes(plan.state, retained, {}))
      unfinished.insert(oci::target_of(change));
    if (plan.is_to_be_destroyed())
      unfinished.insert(oci::target_of(oci::whole_load_balancer{}));
    if (const auto tags = plan.tag_write())
      unfinished.insert(oci::target_of(*tags));
    return unfinished;
  }

  const rules::backend_supply& supply() const { return services_->supply; }
  shared<rules::backend_supply> shared_supply() const { return {services_, &services_->supply}; }
  reporter& reports() { return leader_->reports; }
  remote_load_balancer& remote() { return leader_->remote; }
  write_chooser& chooser() { return leader_->chooser; }
  failure_tracker& failures() { return leader_->failures; }
  const oci::load_balancer& observed() { return *remote().observed(); }

  context& self_;
  shared<gateway_options> options_;
  std::string id_;
  rules::names naming_;
  oci::limits default_limits_;
  load_balancer_display display_;
  drift_timer drift_{*options_};
  rules::holder here_{naming_, {}};

  /// The last complete set of inputs.
  load_balancer_inputs inputs_;
  bool has_inputs_ = false;
  oci::limits limits_;
  named_services named_services_;
  shared<service_inputs> services_ = share(service_inputs{});
  /// A wait that has ended since then is news to the plan, and must still wake the actor.
  instant collected_at_;
  /// The actor whose report the next set lacks. Empty if it lacks none.
  std::string awaited_;
  shared<rules::layout> layout_;
  groups_by_set known_groups_;
  /// What this replica has learnt as the leader. It is null on a standby.
  std::unique_ptr<leader_state> leader_;
};

} // namespace

controller load_balancer_controller(const shared<gateway_options>& options) {
  const auto load_balancer_of = [](const object& intent) {
    return std::vector{object_key{"", static_cast<const gateway_intent&>(intent).load_balancer_id}};
  };
  return {"LoadBalancer", &gateway_intent::type, load_balancer_of,
          reconciler_of<load_balancer_actor>(options)};
}

} // namespace troupe
