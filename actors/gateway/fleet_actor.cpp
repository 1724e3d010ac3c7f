// Looks after the fallback proxy as a whole: it keeps its certificate fresh, and tells the load
// balancers where its pods are, and whom to trust for them.

#include "actors/gateway/controllers.hpp"
#include "actors/rules/endpoints.hpp"

namespace troupe {
namespace {

/// Of a certificate's 90 days.
constexpr duration renewal_margin = 30 * 24h;
/// Timers run on a clock that may part from the calendar.
constexpr duration check_interval = 12h;

bool is_whole(const secret& held) {
  return held.keys && !held.authorities.pem.empty() && !held.authority_key.reveal().empty();
}

void add_pods(fleet_report& report, const service& subject, const rules::slice_list& slices) {
  auto endpoints = rules::report_on(subject, slices);
  for (const auto& port : subject.ports) {
    if (port.name == proxy_traffic_port)
      report.traffic_port = port.number;
    if (port.name == proxy_status_port)
      report.status_addresses = endpoints.ready[port.number];
  }
  report.endpoints = std::move(endpoints);
}

class fleet_actor final : public reconciler {
public:
  fleet_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  task<outcome> reconcile() override {
    auto loading = self_.load<secret>(self_.subject_key());
    const auto stored = co_await loading;
    if (stored && *stored && is_whole(**stored))
      last_good_ = *stored;
    // Load balancers wait for this report, so it does not wait for the Secret.
    auto reporting = report();
    co_await reporting;
    if (!stored)
      co_return stored.error();
    const auto now = options_->today.value_or(self_.wall_clock());
    if (*stored && is_whole(**stored) && (*stored)->keys->expires_at - now > renewal_margin)
      co_return again_after(check_interval);
    auto renewing = renew(*stored, now);
    co_return co_await renewing;
  }

private:
  task<done> report() {
    auto finding = self_.find<service>(self_.subject_key());
    const auto subject = co_await finding;
    auto selecting = self_.select<endpoint_slice>(endpoint_slice::of_service(self_.subject_key()));
    const auto slices = co_await selecting;
    fleet_report told;
    told.meta.key = self_.subject_key();
    if (subject)
      add_pods(told, *subject, slices.to_vector());
    if (last_good_)
      told.authority = last_good_->authorities.pem;
    self_.publish(std::vector{std::move(told)});
    co_return done{};
  }

  /// The authority outlives its certificates, so a renewal writes nothing to OCI. If the Secret is
  /// deleted or spoilt, the one in memory is put back.
  task<outcome> renew(shared<secret> stored, wall_time now) {
    if (self_.term() == 0)
      co_return not_leader();
    auto fresh = options_->keeper->issue(last_good_ ? *last_good_ : secret{}, now);
    fresh.meta = stored ? stored->meta : metadata{self_.subject_key()};
    self_.step(step_kind::kubernetes, "write the certificate");
    auto storing = options_->keeper->store(fresh, self_.permit());
    if (const auto saved = co_await storing; !saved)
      co_return saved.error();
    self_.log(log_level::info, "the fallback proxy has a new certificate");
    last_good_ = share(std::move(fresh));
    auto reporting = report();
    co_await reporting;
    co_return again_after(check_interval);
  }

  context& self_;
  shared<gateway_options> options_;
  shared<secret> last_good_;
};

} // namespace

controller beside_proxy_service(std::string name, const object_key& service_key,
                                decltype(controller::make_reconciler) make_reconciler) {
  const auto if_it_is = [service_key](const object& any) {
    return any.meta.key == service_key ? std::vector{service_key} : std::vector<object_key>{};
  };
  return {std::move(name), &service::type, if_it_is, std::move(make_reconciler)};
}

controller fleet_controller(const shared<gateway_options>& options) {
  return beside_proxy_service("ProxyFleet", options->fallback.value(),
                              reconciler_of<fleet_actor>(options));
}

} // namespace troupe
