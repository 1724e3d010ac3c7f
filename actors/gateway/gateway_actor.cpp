// A Gateway's actor gets it a load balancer, tells that load balancer's actor what it wants, and
// writes its status. When the Gateway goes, it holds the finalizer until what was made is gone.

#include "actors/common/gauge_set.hpp"
#include "actors/common/reads.hpp"
#include "actors/common/writes.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/gateway/creation_planner.hpp"
#include "actors/gateway/listeners.hpp"
#include "actors/gateway/parameters.hpp"
#include "actors/gateway/provisioner.hpp"
#include "actors/gateway/route_counter.hpp"
#include "actors/rules/observed/records.hpp"
#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/resolve/intents.hpp"

namespace troupe {
namespace {

using origin = load_balancer_claim::origin;

/// Timers run on a clock that may part from the calendar.
constexpr duration longest_sleep = 24h;
/// After this many failures in a row, it goes on without the certificates that it cannot read.
constexpr int most_failed_reads = 2;
constexpr duration reread_interval = 10s;

constexpr metric certificate_expiry{metric::type::gauge,
                                    "troupe_certificate_expiry_timestamp_seconds",
                                    "When a Gateway's certificate expires, in Unix time."};

struct exchange {
  std::vector<gateway_intent> intents;
  /// The outcomes that answer those very intents.
  rules::answers answers;
  /// Of this term, for any of its load balancers.
  std::vector<shared<edge_report>> edge_reports;
};

class gateway_actor final : public reconciler {
public:
  gateway_actor(context& self, shared<gateway_options> options)
      : self_(self),
        options_(std::move(options)),
        claims_(self, *options_),
        provisioner_(self, *options_, claims_),
        planner_(self, *options_),
        expiries_(options_->meter, certificate_expiry) {}

  task<outcome> reconcile() override {
    const auto its_class = co_await self_.find<gateway_class>({"", subject()->class_name});
    const auto served_as = options_->controller_of(*subject(), its_class.get());
    const bool is_ours = served_as.has_value();
    controller_name_ = served_as.value_or(has_record() ? subject()->record->controller_name
                                                       : options_->controller_name);
    const bool awaits_takeover =
        co_await is_held(self_, subject(), served_as.value_or(""), options_);
    if (!awaits_takeover && !is_our_concern(is_ours, its_class != nullptr)) {
      last_record_.reset();
      record_expiries({});
      self_.publish<gateway_intent>({});
      self_.publish<listener_set_report>({});
      self_.show_conditions({});
      co_return its_class || subject()->meta.deleting
          ? done_with("it is not Troupe's to serve")
          : waiting_for("GatewayClass " + subject()->class_name + " to exist");
    }
    if (const auto loaded = co_await load_parameters_if(is_ours, its_class); !loaded)
      co_return loaded;
    if (const auto checked = co_await check_record(); !checked)
      co_return checked;

    const auto message = given_.message ? given_.message : check_overrides(*subject(), given_);
    std::optional<gateway_settings> settings;
    std::optional<rejection> rejected;
    if (!message)
      settings = given_.settings;
    else if (is_ours)
      rejected = {"InvalidParameters", *message};
    if (settings && subject()->client_certificate
        && !(options_->fallback && settings->traffic.wants_fallback()))
      rejected = {"Invalid", "spec.tls.backend.clientCertificateRef needs the fallback proxy"};
    forget_outdated_failure(settings);

    co_return co_await (awaits_takeover ? take_over(settings, rejected)
                        : is_ours && !subject()->meta.deleting
                            ? serve_until_expiry(settings, rejected)
                            : retire(settings));
  }

private:
  bool is_our_concern(bool is_ours, bool has_class) const {
    if (subject()->record && !has_record())
      return is_ours && !subject()->meta.deleting;
    if (!subject()->meta.deleting)
      return is_ours || has_record();
    return has_record()
           || (has_finalizer(subject()->meta, gateway_finalizer) && (is_ours || !has_class));
  }

  task<result<done>> load_parameters_if(bool is_ours, shared<gateway_class> its_class) {
    given_ = {.message = "it is not Troupe's to serve"};
    if (!is_ours)
      co_return done{};
    auto loaded = co_await load_parameters(self_, subject(), std::move(its_class), options_);
    if (!loaded)
      co_return loaded.error();
    given_ = std::move(*loaded);
    co_return done{};
  }

  /// From here on, the record has only claims that the Gateway is entitled to.
  task<result<done>> check_record() {
    if (!has_record()) {
      if (subject()->record)
        last_record_.reset();
      co_return done{};
    }
    auto checked = co_await claims_.check(record(), given_);
    if (!checked)
      co_return checked.error();
    if (last_record_)
      restore_guards(*checked, last_record_->claims());
    const bool was_forged = *checked != record();
    // What was there before the forgery must not go off the air with it.
    if (!was_forged || !last_record_)
      last_record_ = std::move(*checked);
    if (!was_forged)
      co_return done{};
    co_return co_await save_record(self_, last_record_);
  }

  void restore_guards(load_balancer_record& edited,
                      const std::vector<load_balancer_claim>& accepted) const {
    const auto restore = [&](load_balancer_claim& claim) {
      if (const auto* const before = find_by(accepted, claim.id, &load_balancer_claim::id))
        rules::restore_guards(claim, *before);
    };
    std::ranges::for_each(edited.former, restore);
    if (edited.current
        && (given_.message || check_overrides(*subject(), given_)
            || !rules::is_asked_for(*edited.current, given_.settings)))
      restore(*edited.current);
  }

  /// After an edit, or a spell under another leader, the last failure no longer tells us anything.
  void forget_outdated_failure(const std::optional<gateway_settings>& settings) {
    const auto inputs =
        std::tuple{self_.term(), subject()->meta.generation, settings, subject()->annotations};
    if (std::exchange(last_inputs_, inputs) != inputs)
      provisioner_.start_over();
  }

  task<outcome> take_over(std::optional<gateway_settings> settings,
                          std::optional<rejection> rejected) {
    self_.publish<gateway_intent>({});
    const auto loaded =
        co_await load_listeners(self_, subject(), type(), can_pass_through(), today());
    if (!loaded)
      co_return loaded.error();
    const takeover_input known{
        record(), settings, rejected ? rejected : rules::check_gateway(*subject(), loaded->merged),
        loaded->merged};
    co_return co_await options_->former->take_over(self_, known);
  }

  // -- Serving ------------------------------------------------------------------------------------

  /// Nothing else would tell the actor that a certificate has run out.
  task<outcome> serve_until_expiry(std::optional<gateway_settings> settings,
                                   std::optional<rejection> rejected) {
    const auto checked_at = today();
    auto loaded = co_await load_listeners(self_, subject(), type(), can_pass_through(), checked_at,
                                          failed_reads_ < most_failed_reads);
    failed_reads_ = !loaded || loaded->merged.is_incomplete
                        ? std::min(failed_reads_ + 1, most_failed_reads)
                        : 0;
    if (!loaded)
      co_return loaded.error();
    merged_ = std::move(loaded->merged);
    record_expiries(loaded->expiries);

    auto ended =
        co_await serve(settings, rejected ? rejected : rules::check_gateway(*subject(), merged_));
    if (const auto expiry = merged_.next_expiry())
      ended.again_after = std::min(ended.again_after.value_or(longest_sleep), *expiry - checked_at);
    if (merged_.is_incomplete)
      ended.again_after = std::min(ended.again_after.value_or(longest_sleep), reread_interval);
    co_return ended;
  }

  void record_expiries(const std::map<object_key, wall_time>& by_secret) {
    gauge_set::values_by_labels values;
    for (const auto& [key, expiry] : by_secret)
      values[{{"gateway", to_string(self_.subject_key())}, {"secret", to_string(key)}}] =
          to_seconds(expiry.time_since_epoch());
    expiries_.replace(std::move(values));
  }

  task<outcome> serve(std::optional<gateway_settings> settings, std::optional<rejection> rejected) {
    if (subject()->record && !has_record())
      rejected = {"Pending", "controller " + subject()->record->controller_name
                                 + " still holds this Gateway; if it is gone for good, remove the "
                                   "annotation "
                                 + gateway_finalizer};
    // What is wanted is told before anything is written, so that standbys get this far too.
    const auto exchanged = co_await exchange_intents(settings, false);

    if (last_record_ || (settings && !rejected)) {
      if (const auto saved = co_await save_record(self_, updated_record(settings)); !saved)
        co_return saved;
    }
    const bool is_satisfied =
        settings && has_record() && provisioner::is_satisfied(record(), *settings);
    if (const auto saved = co_await write_status(rejected, is_satisfied, exchanged,
                                                 edge_findings_for(settings, exchanged));
        !saved || !has_record())
      co_return saved;

    co_return co_await advance_claims(exchanged,
                                      rejected || is_satisfied ? std::nullopt : settings);
  }

  load_balancer_record updated_record(const std::optional<gateway_settings>& settings) const {
    auto next = record();
    next.controller_name = controller_name_;
    if (next.spent_claim != subject()->annotation(claim_annotation))
      next.spent_claim.clear();
    // A config that asks for another load balancer has no say over this one's fate.
    if (!settings || (next.current && !rules::is_asked_for(*next.current, *settings)))
      return next;
    next.retains = settings->retains();
    if (next.current)
      next.current->traffic = rules::traffic_settings_for(*next.current, *settings);
    return next;
  }

  rules::edge_findings edge_findings_for(const std::optional<gateway_settings>& settings,
                                         const exchange& exchanged) const {
    if (!settings)
      return {};
    const auto current = record().current.value_or(load_balancer_claim{}).id;
    return {rules::edge_settings_of(*settings),
            filtered(exchanged.edge_reports,
                     [&](auto& each) { return each->meta.key.name == current; }),
            settings->type, settings->has_ipv6 == true};
  }

  task<result<done>> write_status(std::optional<rejection> rejected, bool is_satisfied,
                                  exchange exchanged, rules::edge_findings edge) {
    const auto marked = rules::on_balancer(subject(), type(), can_pass_through());

    rules::gateway_findings found{.rejected = std::move(rejected),
                                  .provisioning_error = provisioner_.error(),
                                  .has_wanted_load_balancer = is_satisfied,
                                  .edge = std::move(edge)};
    found.attached_routes = co_await counter_.count(self_, under_gateway(self_.subject_key()),
                                                    self_.subject_key(), marked->listeners);
    if (const auto current = record().current)
      found.outcome = exchanged.answers[current->id];
    found.is_moving =
        std::ranges::count(exchanged.intents, gateway_intent::action::serve, &gateway_intent::wants)
            > 1
        && !(found.outcome && rules::has_taken_over(*found.outcome, *subject()));
    found.overrides_seal = given_.message || check_overrides(*subject(), given_)
                               ? rules::sealed_overrides(*subject())
                               : rules::seal_of(*subject(), given_.overrides);

    found.attached_listener_sets = co_await tell_listener_sets(self_, merged_, found);
    co_return co_await save_if_changed(
        rules::status_of(*marked, merged_, found, observe(self_, *subject())));
  }

  task<result<done>> save_if_changed(gateway_status status) {
    auto changed = *subject();
    changed.status = std::move(status);
    return save_listener_status(self_, std::move(changed));
  }

  // -- Leaving ------------------------------------------------------------------------------------

  /// The Gateway is being deleted, or has moved to another controller's class.
  task<outcome> retire(std::optional<gateway_settings> settings) {
    self_.publish<listener_set_report>({});
    record_expiries({});
    auto next = updated_record(settings);
    // Someone has removed the annotation, so the config is the only lead.
    if (!last_record_ && settings && settings->load_balancer_id && !subject()->copied_record)
      next.current = {*settings->load_balancer_id, origin::adopted};
    else if (!last_record_ && settings && !settings->load_balancer_id)
      next.creation = {.compartment_id = settings->compartment_id.value_or(""),
                       .is_open = true,
                       .type = settings->type};
    if (const auto saved = co_await save_record(self_, next); !saved)
      co_return saved;

    const auto exchanged = co_await exchange_intents(settings, true);
    if (record().claims().empty() && !record().creation.is_open)
      co_return co_await save_record(self_, std::nullopt);
    if (const auto saved = co_await explain_delay(exchanged); !saved)
      co_return saved;
    co_return co_await advance_claims(exchanged, std::nullopt, true);
  }

  task<result<done>> explain_delay(const exchange& exchanged) {
    auto why = provisioner_.error();
    for (const auto& report : exchanged.edge_reports)
      if (!why && report->shortfall && !report->shortfall->is_pending())
        why = {fault::unavailable, report->shortfall->message};
    for (const auto& [id, answer] : exchanged.answers)
      if (!why && answer && !answer->is_met)
        why = answer->error;
    auto status = subject()->status;
    if (why && subject()->meta.deleting)
      rules::condition_editor{status.conditions, observe(self_, *subject())}.set(
          "Programmed", truth::no, {"CloudError", "cannot finish deleting: " + to_string(*why)});
    return save_if_changed(std::move(status));
  }

  // -- Load balancers -----------------------------------------------------------------------------

  /// Posts an intent for each claim.
  task<exchange> exchange_intents(std::optional<gateway_settings> settings, bool is_retiring) {
    const auto posted = co_await self_.select<gateway_outcome>(under_gateway(self_.subject_key()));
    const auto outcomes =
        filtered(posted.to_vector(), [&](const auto& each) { return each->term == self_.term(); });
    const auto intents =
        rules::intents_of(*subject(), merged_, record(), settings, outcomes, is_retiring);
    self_.publish(intents);
    exchange exchanged{intents, rules::answers_to(intents, outcomes)};
    for (const auto& intent : intents)
      for (const auto& report :
           co_await self_.select<edge_report>(gateway::claiming(intent.load_balancer_id)))
        if (report->term == self_.term())
          exchanged.edge_reports.push_back(report);
    co_return exchanged;
  }

  /// Makes the one change to the record that is due. The write brings the next reconcile.
  task<outcome> advance_claims(exchange exchanged, std::optional<gateway_settings> to_obtain,
                               bool is_retiring = false) {
    const auto& answers = exchanged.answers;
    const auto noted =
        rules::with_edge_places(record(), self_.subject_key(), exchanged.edge_reports);
    if (const auto left = rules::after_answers(*subject(), noted, answers); left != record()) {
      const auto saved = co_await save_record(self_, left);
      if (saved)
        announce_spared(answers);
      co_return saved;
    }

    const auto lost = rules::find_missing_creation(record(), answers);
    const bool must_close = is_retiring && record().creation.is_open;
    // A failed load balancer may hold the reserved address that the next one needs.
    const bool can_obtain =
        to_obtain && !contains(record().former, origin::discarded, &load_balancer_claim::how);
    if (!lost && !must_close && !can_obtain) {
      // What failed no longer needs doing, so status must stop showing it.
      if (!provisioner_.error() || to_obtain)
        co_return done{};
      provisioner_.start_over();
      co_return again_after(0s);
    }
    if (self_.term() == 0)
      co_return not_leader();
    if (provisioner_.cooldown() > 0s)
      co_return again_after(provisioner_.cooldown());

    if (can_obtain && !lost)
      co_return co_await obtain(*to_obtain);
    const auto saved =
        co_await (lost ? provisioner_.forget_if_gone(*lost) : provisioner_.close_creation());
    co_return saved ? again_after(0s) : outcome{saved};
  }

  task<outcome> obtain(gateway_settings settings) {
    creation_plan planned;
    if (provisioner_.needs_children())
      planned = co_await planner_.plan(record(), settings, merged_);
    else
      planner_.start_over();
    if (planned.wait)
      co_return *planned.wait;
    const auto saved =
        co_await provisioner_.obtain(settings, given_.is_unrestricted, std::move(planned.children));
    co_return saved ? again_after(0s) : outcome{saved};
  }

  void announce_spared(const rules::answers& answers) {
    for (const auto& [id, answer] : answers)
      if (answer && answer->is_met && !answer->spared_because.empty())
        self_.announce({true, "LoadBalancerKept",
                        "load balancer " + id + " was not deleted: " + answer->spared_because});
  }

  shared<gateway> subject() const { return self_.subject<gateway>(); }
  bool has_record() const { return options_->has_recorded(*subject()); }
  balancer type() const { return options_->balancer_for(controller_name_); }
  bool can_pass_through() const {
    return options_->can_pass_through(*subject(), given_.settings.traffic);
  }
  wall_time today() const { return options_->today.value_or(self_.wall_clock()); }

  /// Blank if the Gateway has never had one of ours.
  load_balancer_record record() const {
    return has_record() ? subject()->record.value()
                        : last_record_.value_or(rules::first_record(*subject(), controller_name_));
  }

  context& self_;
  shared<gateway_options> options_;
  claim_checker claims_;
  provisioner provisioner_;
  creation_planner planner_;
  route_counter counter_;
  gauge_set expiries_;
  /// These three are as this reconcile found them.
  parameters given_;
  std::string controller_name_;
  rules::merged_listeners merged_;
  int failed_reads_ = 0;
  /// `kubectl replace` strips the annotation, which must not take the Gateway off the air.
  std::optional<load_balancer_record> last_record_;
  std::tuple<leadership::term, std::int64_t, std::optional<gateway_settings>, string_map>
      last_inputs_;
};

} // namespace

controller gateway_controller(const shared<gateway_options>& options) {
  return {std::string{gateway::type.name}, &gateway::type, nullptr,
          reconciler_of<gateway_actor>(options)};
}

} // namespace troupe
