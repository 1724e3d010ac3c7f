// A Service's actor merges its EndpointSlices for the load balancers that use it. Routes are not
// involved, so a pod that comes or goes costs the same however many of them name the Service.

#include "actors/gateway/controllers.hpp"
#include "actors/gateway/gated_pods.hpp"
#include "messages/boards/route_report.hpp"

namespace troupe {
namespace {

using pod_view = gateway_options::pod_view;

constexpr duration lookup_interval = 5s;

class service_actor final : public reconciler {
public:
  service_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  task<outcome> reconcile() override {
    const auto subject = co_await self_.find<service>(self_.subject_key());
    const auto slices =
        (co_await self_.select<endpoint_slice>(endpoint_slice::of_service(self_.subject_key())))
            .to_vector();
    if (!options_->is_in_proxy())
      pods_ = co_await find_gated_pods(self_, slices, pods_);
    const auto policies =
        co_await self_.select<backend_policy>(concerning_service(self_.subject_key()));
    auto report = subject ? rules::report_on(*subject, slices, pods_, policies.to_vector())
                          : service_report{};
    allow_for_unseen_pods(report);

    report.made = {self_.now()};
    if (report.external_name != looked_up_)
      addresses_.clear();
    looked_up_ = report.external_name;
    if (!looked_up_.empty() && options_->resolver)
      co_return co_await follow_name(std::move(report));
    self_.publish_one(std::move(report));
    co_return done{};
  }

private:
  /// It reports before it asks too, since the proxy's tables wait for a first report. While DNS
  /// gives no answer, the last addresses stand.
  task<outcome> follow_name(service_report report) {
    report.external_addresses = addresses_;
    self_.publish_one(report);
    self_.step(step_kind::wait, "look up " + looked_up_);
    const auto found = co_await options_->resolver->addresses_of(looked_up_);
    if (!found)
      co_return found.error();
    report.external_addresses = addresses_ = *found;
    self_.publish_one(std::move(report));
    co_return again_after(lookup_interval);
  }

  void allow_for_unseen_pods(service_report& report) const {
    if (options_->pods == pod_view::denied)
      std::erase_if(report.stop_delays, [](const auto& each) { return each.second != no_stop; });
    if (options_->pods == pod_view::offline)
      for (const auto& [port, endpoints] : report.ready)
        report.stop_delays.emplace(port, no_stop);
  }

  context& self_;
  shared<gateway_options> options_;
  rules::pods_by_name pods_;
  std::string looked_up_;
  std::set<std::string> addresses_;
};

std::vector<object_key> services_in_report(const object& report) {
  const auto* const route = dynamic_cast<const route_report*>(&report);
  const auto keys = route != nullptr ? route->services_in_use()
                                     : authorisers_of({dynamic_cast<const policy_report&>(report)});
  return {keys.begin(), keys.end()};
}

} // namespace

controller service_controller(const shared<gateway_options>& options) {
  return {std::string{service::type.name}, &route_report::type, services_in_report,
          reconciler_of<service_actor>(options), &policy_report::type};
}

} // namespace troupe
