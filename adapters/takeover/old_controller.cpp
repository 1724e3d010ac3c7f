#include "adapters/takeover/old_controller.hpp"

#include "actors/common/reads.hpp"
#include "actors/common/writes.hpp"
#include "actors/gateway/provisioner.hpp"
#include "actors/load_balancer/input_barrier.hpp"
#include "actors/load_balancer/work_requests.hpp"
#include "actors/rules/resolve/intents.hpp"
#include "adapters/takeover/audit.hpp"
#include "adapters/takeover/old_objects.hpp"

#include <fmt/format.h>

namespace troupe::takeover {
namespace {

const std::string consent_annotation = "oke-gateway-api.jenyay.io/accept-lost-rules";
/// What stands in the way may be mended in OCI, where no watch would see it.
constexpr duration recheck_interval = 60s;

task<outcome> hold(context& self, std::string reason, std::string message) {
  const auto saved = co_await save_verdict(self, rejection{std::move(reason), std::move(message)});
  co_return saved ? again_after(recheck_interval) : outcome{saved};
}

bool accepts_losses(const gateway& subject) {
  return subject.meta.deleting || subject.annotation(consent_annotation) == "true";
}

/// Returns who has yet to report.
task<std::string> gather(context& self, gateway_intent intent, existing_setup& found) {
  load_balancer_inputs present;
  co_await collect_routes(self, share(std::move(intent)), present);
  const named_services named{present.serving};
  const auto services = co_await collect_services(self, present, named);
  found.input = present.serving.front();
  found.supply = services.supply;

  found.routes = co_await select_routes(self, under_gateway(self.subject_key()), route::are_alike);
  found.services = (co_await self.select<service>(every_object)).to_vector();
  co_return present.awaited.empty() ? services.awaited : present.awaited;
}

/// The old controller's last write may still be running.
task<result<oci::load_balancer>> read_when_quiet(context& self, oci::cloud& cloud, std::string id) {
  if (const auto quiet = co_await await_quiet(self, cloud, id); !quiet)
    co_return quiet.error();
  self.step(step_kind::cloud, "read the load balancer to take over");
  auto found = co_await cloud.get(id);
  if (found && (!found->is_serving() || found->state == oci::lifecycle::updating))
    co_return failure{fault::unavailable, "load balancer " + id + " is not ACTIVE"};
  co_return found;
}

void show_changes(context& self, const std::vector<std::string>& changes,
                  const std::vector<std::string>& losses) {
  notes_debug_state shown;
  const auto gateway_name = "Gateway " + to_string(self.subject_key());
  for (const auto& loss : losses)
    shown.notes.push_back(fmt::format("{} stops serving {}.", gateway_name, loss));
  for (const auto& change : changes)
    shown.notes.push_back(fmt::format("{} changes {}.", gateway_name, change));
  self.show(share(std::move(shown)));
}

} // namespace

const std::map<std::string, balancer> old_controller_names{
    {"oke-gateway-api.gemyago.github.io/oke-alb-gateway-controller", balancer::load_balancer},
    {"oke-gateway-api.gemyago.github.io/oke-nlb-gateway-controller", balancer::network}};

bool old_controller::is_its_name(const std::string& controller_name) const {
  return old_controller_names.contains(controller_name);
}

task<bool> old_controller::still_holds(context& self, shared<gateway> subject) const {
  const auto workload_name = co_await find_running(self);
  // One that is being deleted has no record again once Troupe has cleaned up after it.
  const bool has_been_ours =
      options_.has_recorded(*subject)
      || (subject->meta.deleting
          && rules::is_true(subject->status.conditions, taken_over_condition));
  co_return !workload_name.empty() || !has_been_ours;
}

task<std::string> old_controller::find_running(context& self) const {
  if (why_ == purpose::plan)
    co_return "";
  const auto deployments = co_await self.select<deployment>(running);
  const auto pods = co_await self.select<old_pod>(running);
  if (!deployments.empty())
    co_return "Deployment " + to_string((*deployments.begin())->meta.key);
  co_return pods.empty() ? "" : "Pod " + to_string((*pods.begin())->meta.key);
}

task<outcome> old_controller::take_over(context& self, takeover_input known) const {
  const auto workload_name = co_await find_running(self);
  if (workload_name.empty() && known.settings && !known.settings->load_balancer_id)
    co_return co_await save_record(self, known.record);
  const bool is_blocked =
      known.rejected && !(known.settings && accepts_losses(*self.subject<gateway>()));
  co_return co_await (
      !workload_name.empty()
          ? hold(self, "OldControllerRunning",
                 "oke-gateway-api may still be writing, so Troupe writes nothing until "
                     + workload_name + " is scaled to 0, and its pods are gone")
      : is_blocked ? hold(self, known.settings ? "RulesWouldBeLost" : known.rejected->reason,
                          "Troupe would not accept this Gateway: " + known.rejected->message)
                   : adopt(self, std::move(known)));
}

task<outcome> old_controller::adopt(context& self, takeover_input known) const {
  const auto type = known.settings->type;
  const auto id = *known.settings->load_balancer_id;
  auto record = known.record;
  record.current = {.id = id, .traffic = known.settings->traffic};
  existing_setup found{.subject = self.subject<gateway>(),
                       .naming = options_.naming_for(type),
                       .limits = options_.limits_for(type)};
  if (const auto awaited = co_await gather(
          self,
          rules::intents_of(*found.subject, known.merged, record, known.settings, {}, false)
              .front(),
          found);
      !awaited.empty())
    co_return waiting_for(awaited + " to report");
  if (self.term() == 0)
    co_return not_leader();

  const auto stored = co_await read_when_quiet(self, options_.cloud_for(type), id);
  if (!stored) {
    std::ignore = co_await hold(self, "CloudError", to_string(stored.error()));
    co_return stored.error();
  }
  found.stored = stored->config;
  const auto next = recognise(found);
  const auto losses = losses_in(found, next);
  show_changes(self, changes_in(found, next), losses);
  if (!losses.empty() && !accepts_losses(*found.subject))
    co_return co_await hold(self, "RulesWouldBeLost",
                            fmt::format("Troupe writes nothing until these are mended, or the "
                                        "annotation {} is \"true\". It would stop serving {}",
                                        consent_annotation, fmt::join(losses, "; and ")));
  record.current->aliases = next.aliases;
  co_return co_await save_record(self, record);
}

task<std::optional<gateway_settings>> old_controller::find_config(context& self,
                                                                  object_key key) const {
  const auto config = co_await self.find<old_config>(std::move(key));
  if (!config)
    co_return std::nullopt;
  co_return gateway_settings{.load_balancer_id = config->load_balancer_id};
}

task<result<done>> save_verdict(context& self, std::optional<rejection> hold) {
  const auto before = self.subject<gateway>();
  auto after = *before;
  auto& conditions = after.status.conditions;
  rules::condition_editor{conditions, observe(self, after)}.set(
      taken_over_condition, hold ? truth::no : truth::yes,
      hold.value_or(rejection{"TakenOver", "Troupe has taken it over from oke-gateway-api"}));
  if (hold) {
    std::vector<shown_condition> shown;
    add_shown(shown, "", {*rules::find_condition(conditions, taken_over_condition)});
    self.show_conditions(std::move(shown));
  }
  if (conditions == before->status.conditions)
    co_return done{};
  co_return co_await save_status(self, after,
                                 rules::notices_between(before->status.conditions, conditions));
}

} // namespace troupe::takeover
