// Asks OCI whether the Pods that wait for their gates are healthy. It is apart from the load
// balancer's actor, which may be waiting on a write; and there is one for all of a load balancer's
// Pods, so that however many start at once, one question at a time competes with its writes.

#include "actors/load_balancer/aliased_cloud.hpp"
#include "actors/load_balancer/load_balancer_actor.hpp"
#include "messages/boards/health_report.hpp"
#include "messages/boards/registration_report.hpp"

#include <fmt/core.h>

namespace troupe {
namespace {

constexpr duration quickest_gate_poll = 1s;
/// OCI may take minutes to report a change.
constexpr duration slowest_gate_poll = 10s;

bool is_due_a_check(const std::optional<registration_report::registration>& known) {
  return known && !known->is_pending && !known->backend_ids.empty();
}

class backend_health_actor final : public reconciler {
public:
  backend_health_actor(context& self, const shared<gateway_options>& options)
      : self_(self), id_(self.subject_key().name), cloud_(options->cloud_for(balancer_of(id_))) {}

  task<outcome> reconcile() override {
    const auto told = co_await self_.find<registration_report>(self_.subject_key());
    if (self_.term() == 0)
      co_return not_leader();
    if (!told)
      co_return done{};
    if (std::exchange(last_told_, told) != told)
      waiting_since_ = self_.now();

    cloud_.use_aliases_of(
        (co_await self_.select<gateway_intent>(gateway::claiming(id_))).to_vector());
    self_.step(step_kind::cloud, "read the health of backends");
    const auto was_healthy = std::exchange(healthy_, {});
    failure_.reset();
    health_report report;

    report.term = self_.term();
    for (const auto& [uid, known] : told->pods)
      if (is_due_a_check(known))
        report.pods[uid] = co_await check(uid, known->backend_ids, was_healthy);
    const bool are_all_healthy = std::ranges::all_of(
        report.pods, [](const auto& each) { return each.second == oci::healthy; });
    self_.publish_one(std::move(report));
    if (failure_)
      co_return *failure_;
    const duration waited = self_.now() - waiting_since_;
    co_return are_all_healthy
        ? outcome{}
        : again_after(std::clamp(waited / 8, quickest_gate_poll, slowest_gate_poll));
  }

private:
  /// Backends, each with its Pod's UID, since addresses are used again.
  using backends_of_pods = std::set<std::pair<std::string, oci::backend_id>>;

  task<std::string> check(std::string uid, std::set<oci::backend_id> backend_ids,
                          const backends_of_pods& was_healthy) {
    for (const auto& backend_id : backend_ids) {
      if (!was_healthy.contains({uid, backend_id})) {
        if (const auto health = co_await ask(backend_id); health != oci::healthy)
          co_return fmt::format("in backend set {} it is {}",
                                cloud_.stored_set_name(backend_id.backend_set), health);
      }
      healthy_.emplace(uid, backend_id);
    }
    co_return std::string{oci::healthy};
  }

  /// Once OCI has failed, the rest of the round asks it nothing.
  task<std::string> ask(oci::backend_id backend_id) {
    if (!failure_) {
      const auto health = co_await cloud_.get_health(id_, std::move(backend_id));
      // The backend may have gone since it was reported.
      if (health || health.failed_with(fault::not_found))
        co_return health ? *health : "not found";
      failure_ = health.error();
    }
    co_return "not known, since OCI does not say: " + failure_->message;
  }

  context& self_;
  std::string id_;
  aliased_cloud cloud_;
  shared<registration_report> last_told_;
  instant waiting_since_;
  backends_of_pods healthy_;
  std::optional<failure> failure_;
};

bool has_pod_to_check(const registration_report& report) {
  return std::ranges::any_of(report.pods, [](auto& each) { return is_due_a_check(each.second); });
}

} // namespace

controller backend_health_controller(const shared<gateway_options>& options) {
  return {"BackendHealth", &registration_report::type,
          subject_if<registration_report>(has_pod_to_check),
          reconciler_of<backend_health_actor>(options)};
}

} // namespace troupe
