// Looks after the fallback proxy as a whole: it keeps its certificate fresh, and tells the load
// balancers where its pods are, and whom to trust for them.

#include "actors/common/gauge_set.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/gateway/gated_pods.hpp"
#include "messages/boards/fleet_report.hpp"
#include "messages/boards/grant_report.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr duration certificate_life = 90 * 24h;
constexpr duration renewal_margin = 30 * 24h;
/// Timers run on a clock that may part from the calendar.
constexpr duration check_interval = 12h;
/// How long a new authority waits for every load balancer to trust it, since no new pod can start
/// meanwhile.
constexpr duration patience_for_oci = 1h;
/// After this long a new certificate has been stored, and every kubelet has given it to its pods.
constexpr duration changeover_time = 2h;

constexpr metric proxy_certificate_expiry{
    metric::type::gauge, "troupe_proxy_certificate_expiry_timestamp_seconds",
    "When the fallback proxy's stored certificate expires, in Unix time."};

bool is_whole(const secret& held) {
  return held.keys && !held.authorities.pem.empty() && !held.authority_key.reveal().empty();
}

void add_pods(fleet_report& report, const service& subject, const rules::slice_list& slices,
              const rules::pods_by_name& pods) {
  auto endpoints = rules::report_on(subject, slices, pods);
  report.has_successor = std::ranges::any_of(slices, [](const auto& slice) {
    return !std::ranges::all_of(slice->endpoints, &endpoint_slice::endpoint::is_terminating);
  });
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
      : self_(self),
        options_(std::move(options)),
        expiry_(options_->meter, proxy_certificate_expiry) {}

  task<outcome> reconcile() override {
    const auto stored = co_await self_.load<secret>(self_.subject_key());
    const bool is_stored = stored && *stored && is_whole(**stored);
    if (is_stored) {
      last_good_ = *stored;
      unstored_since_.reset();
      expiry_.replace({{{{"secret", to_string(self_.subject_key())}},
                        to_seconds(last_good_->keys->expires_at.time_since_epoch())}});
    }
    // Load balancers wait for this report, so it does not wait for the Secret.
    co_await report();
    if (!stored)
      co_return stored.error();
    if (is_stored && last_good_->keys->expires_at - today() > renewal_margin)
      co_return next_check();
    co_return co_await renew(*stored);
  }

private:
  task<done> report() {
    const auto subject = co_await self_.find<service>(self_.subject_key());
    const auto slices =
        co_await self_.select<endpoint_slice>(endpoint_slice::of_service(self_.subject_key()));
    const auto pods = co_await find_gated_pods(self_, slices.to_vector(), {});
    fleet_report told;

    if (subject)
      add_pods(told, *subject, slices.to_vector(), pods);
    if (last_good_)
      told.authority = last_good_->authorities.pem;
    told.is_changing_certificate = is_changing_certificate();
    has_serving_pods_ = !told.status_addresses.empty();
    self_.publish_one(std::move(told));
    co_return done{};
  }

  wall_time today() const { return options_->today.value_or(self_.wall_clock()); }

  bool is_changing_certificate() const {
    return last_good_
           && (unstored_since_
               || last_good_->keys->expires_at - certificate_life > today() - changeover_time);
  }

  outcome next_check() const {
    return again_after(is_changing_certificate() ? changeover_time : check_interval);
  }

  /// The authority outlives its certificates, so a renewal writes nothing to OCI. If the Secret is
  /// deleted or spoilt, the one in memory is put back. With none in memory there is a new
  /// authority, which pods get only once OCI trusts it.
  task<outcome> renew(shared<secret> stored) {
    if (self_.term() == 0)
      co_return not_leader();
    auto fresh = unstored_since_
                     ? *last_good_
                     : options_->proxy->issue(last_good_ ? *last_good_ : secret{}, today());
    if (!last_good_ || last_good_->authorities.pem != fresh.authorities.pem) {
      last_good_ = share(fresh);
      unstored_since_ = self_.now();
      co_await report();
    }
    if (const auto left = unstored_since_.value_or(instant{}) + patience_for_oci - self_.now();
        unstored_since_ && has_serving_pods_ && left > 0s) {
      if (const auto id = co_await find_distrustful(); !id.empty())
        co_return waiting_for("load balancer " + id + " to trust the new authority", left);
    }
    fresh.meta = stored ? stored->meta : metadata{self_.subject_key()};
    self_.step(step_kind::kubernetes, "write the certificate");
    if (const auto saved =
            co_await options_->proxy->store(secret::type, share(fresh), self_.permit());
        !saved)
      co_return saved.error();
    self_.log(log_level::info, "the fallback proxy has a new certificate");
    last_good_ = share(std::move(fresh));
    co_return next_check();
  }

  /// The id of one that may be checking the proxy's pods by another authority. Empty if there is
  /// none.
  task<std::string> find_distrustful() {
    const auto& pem = last_good_->authorities.pem;
    const std::set<std::string> trusting{"", options_->naming.authority_bundle(pem),
                                         options_->naming.rollover_bundle(pem)};
    for (const auto& id : co_await find_load_balancers()) {
      const auto told = co_await self_.find<grant_report>({"", id});
      if (!told || told->term != self_.term() || !trusting.contains(told->trusted_bundle))
        co_return id;
    }
    co_return "";
  }

  /// One whose Gateway is being restored has a grant, and no claim.
  task<std::set<std::string>> find_load_balancers() {
    std::set<std::string> ids;
    for (const auto& each : co_await self_.select<gateway>(every_object))
      for (const auto& claim : claims_for_proxy(*each, *options_))
        ids.insert(claim.id);
    if (const auto stored = co_await self_.load<config_map>(self_.subject_key()); stored && *stored)
      for (const auto& [id, grant] : (*stored)->grants.value_or(proxy_grants{}))
        ids.insert(id);
    co_return ids;
  }

  context& self_;
  shared<gateway_options> options_;
  gauge_set expiry_;
  shared<secret> last_good_;
  /// Since when the Secret has had a new authority, which no pod has been given.
  std::optional<instant> unstored_since_;
  bool has_serving_pods_ = false;
};

} // namespace

std::vector<load_balancer_claim> claims_for_proxy(const gateway& subject,
                                                  const gateway_options& options) {
  return options.has_recorded(subject) ? subject.record->claims()
                                       : std::vector<load_balancer_claim>{};
}

controller beside_proxy_service(std::string name, const object_key& service_key,
                                decltype(controller::make_reconciler) make_reconciler) {
  const auto is_the_proxy = [service_key](const service& any) {
    return any.meta.key == service_key;
  };
  return {std::move(name), &service::type, subject_if<service>(is_the_proxy),
          std::move(make_reconciler)};
}

controller fleet_controller(const shared<gateway_options>& options) {
  return beside_proxy_service("ProxyFleet", options->fallback.value(),
                              reconciler_of<fleet_actor>(options));
}

} // namespace troupe
