// A Service's actor merges its EndpointSlices for the load balancers that use it. Routes are not
// involved, so a pod that comes or goes costs the same however many of them name the Service.

#include "actors/gateway/controllers.hpp"
#include "actors/rules/endpoints.hpp"

namespace troupe {
namespace {

task<rules::pods_by_name> find_gated_pods(context& self, const rules::slice_list& slices) {
  rules::pods_by_name pods;
  for (const auto& slice : slices) {
    for (const auto& each : slice->endpoints) {
      if (each.waiting_pod.empty())
        continue;
      auto finding = self.find<pod>({slice->meta.key.ns, each.waiting_pod});
      if (const auto gated = co_await finding)
        pods[each.waiting_pod] = gated;
    }
  }
  co_return pods;
}

task<outcome> reconcile_service(context& self, bool follows_gates) {
  auto finding = self.find<service>(self.subject_key());
  const auto subject = co_await finding;
  auto selecting = self.select<endpoint_slice>(endpoint_slice::of_service(self.subject_key()));
  const auto selected = co_await selecting;
  const auto slices = selected.to_vector();
  const rules::slice_list none;
  auto finding_pods = find_gated_pods(self, follows_gates ? slices : none);
  const auto pods = co_await finding_pods;
  auto selecting_policies = self.select<backend_policy>(concerning_service(self.subject_key()));
  const auto policies = co_await selecting_policies;

  auto report =
      subject ? rules::report_on(*subject, slices, pods, policies.to_vector()) : service_report{};
  report.meta.key = self.subject_key();
  report.made = {self.now()};
  self.publish(std::vector{std::move(report)});
  co_return done{};
}

std::vector<object_key> services_named_by(const object& report) {
  const auto keys = static_cast<const route_report&>(report).services_in_use();
  return {keys.begin(), keys.end()};
}

} // namespace

controller service_controller(const shared<gateway_options>& options) {
  const reconcile_function reconcile = [follows_gates = !options->is_in_proxy()](context& self) {
    return reconcile_service(self, follows_gates);
  };
  return {std::string{service::type.name}, &route_report::type, services_named_by,
          reconciler_of<stateless_reconciler>(reconcile)};
}

} // namespace troupe
