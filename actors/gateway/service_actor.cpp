// A Service's actor merges its EndpointSlices for the load balancers that use it. Routes are not
// involved, so a pod that comes or goes costs the same however many of them name the Service.

#include "actors/gateway/controllers.hpp"
#include "actors/rules/endpoints.hpp"

namespace troupe {
namespace {

task<outcome> reconcile_service(context& self) {
  auto finding = self.find<service>(self.subject_key());
  const auto subject = co_await finding;
  auto selecting = self.select<endpoint_slice>(endpoint_slice::of_service(self.subject_key()));
  const auto slices = co_await selecting;

  auto report = subject ? rules::report_on(*subject, slices.to_vector()) : service_report{};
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

controller service_controller() {
  return {std::string{service::type.name}, &route_report::type, services_named_by,
          reconciler_of<stateless_reconciler>(reconcile_service)};
}

} // namespace troupe
