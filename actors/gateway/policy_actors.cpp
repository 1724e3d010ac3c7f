// The actors of the policies that attach to Services. Neither needs a finalizer: what a policy asks
// for is part of a backend set, or a CA bundle that goes when no set uses it.

#include "actors/common/reads.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/gateway/parent_entries.hpp"
#include "actors/rules/compile/tuning.hpp"
#include "actors/rules/resolve/backend_tls.hpp"
#include "messages/boards/backend_tls_report.hpp"
#include "messages/boards/policy_outcome.hpp"
#include "messages/boards/route_report.hpp"

namespace troupe {
namespace {

shared<route_report> unless_waiting(shared<route_report> report) {
  return report && report->awaits_policies ? nullptr : std::move(report);
}

/// Has a null for each of the Gateway's routes that has yet to report.
task<std::vector<shared<route_report>>> reports_under(context& self, object_key gateway_key) {
  std::vector lookups{under_gateway(gateway_key)};
  for (const auto& set : co_await self.select<listener_set>(lookups.front()))
    lookups.push_back(under_listener_set(set->meta.key));

  std::vector<shared<route_report>> all;
  for (const auto& lookup : lookups) {
    const auto named = co_await select_routes(self, lookup);
    const auto reports = co_await self.select<route_report>(lookup);
    for (const auto& route : named)
      if (route->unreadable.empty())
        all.push_back(unless_waiting(reports.find(route_report::key_of(route->id()))));
  }
  co_return all;
}

/// Finds the Services, rivals and Gateways that a policy's status is about.
template <class Policy>
class policy_status_writer {
public:
  policy_status_writer(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)), subject_(self.subject<Policy>()) {}

  /// `status_of` takes what was found, a filter for our entries, and the observation.
  template <class Judge>
  task<outcome> write_status(Judge status_of) {
    for (const auto& target : subject_->targets)
      co_await read_target(target.service);
    co_await choose_ancestors();

    const rules::entry_filter is_ours = [this](const parent_status& entry) {
      return options_->answers_to(entry.controller_name) && !held_.contains(gateway_of(entry));
    };
    const auto saved = co_await save_parent_entries<Policy>(
        self_, status_of(around_, is_ours, observe(self_, *subject_)), is_ours);
    if (saved && around_.gateways.empty())
      co_return done_with("no route that Troupe serves names its Services");
    co_return saved;
  }

private:
  task<done> read_target(object_key service_key) {
    around_.found.services[service_key] = co_await self_.find<service>(service_key);

    for (const auto& rival : co_await self_.select<Policy>(concerning_service(service_key)))
      around_.rivals.push_back(rival);

    for (const auto& route : co_await self_.select<route_report>(concerning_service(service_key)))
      add_users(*route);
    co_return done{};
  }

  void add_users(const route_report& route) {
    const auto is_named = [&](const auto& target) {
      return contains(route.services, target.service);
    };
    if (std::ranges::none_of(subject_->targets, is_named))
      return;
    // A network load balancer has no TLS of its own. On one, only a route that the proxy ends can
    // use any.
    const bool may_use_tls = !route.traits().is_stream() || route.id().kind == tls_route::type.name;
    for (const auto& [key, type] : route.gateways)
      if (type == balancer::load_balancer || (options_->fallback && may_use_tls)
          || !std::same_as<Policy, backend_tls_policy>)
        users_.insert(key);
  }

  /// After a restart the routes have yet to report, which must not wipe out the policy's status.
  /// Nor must a report that has come since `read_target` looked, so those found here count too.
  task<bool> may_still_use(object_key gateway_key) {
    for (const auto& report : co_await reports_under(self_, gateway_key)) {
      if (!report)
        co_return true;
      add_users(*report);
    }
    co_return users_.contains(gateway_key);
  }

  task<done> choose_ancestors() {
    auto candidates = users_;
    for (const auto& entry : subject_->status)
      if (options_->answers_to(entry.controller_name))
        candidates.insert(gateway_of(entry));
    for (const auto& key : candidates) {
      const auto parent = co_await find_our_gateway(self_, key, options_);
      if (parent.is_held)
        held_.insert(key);
      if (!parent.subject || !(users_.contains(key) || co_await may_still_use(key)))
        continue;
      around_.gateways[key] = parent.controller_name;
      if (co_await has_fallback(self_, parent, options_))
        around_.gateways_with_fallback.insert(key);
    }
    co_return done{};
  }

  object_key gateway_of(const parent_status& entry) const {
    return entry.parent.resolved_from(subject_->meta.key.ns);
  }

  context& self_;
  shared<gateway_options> options_;
  shared<Policy> subject_;
  rules::policy_context around_;
  /// The Gateways whose routes name its Services, and those that are yet to be taken over.
  std::set<object_key> users_;
  std::set<object_key> held_;
};

/// A BackendTLSPolicy's actor reads its authorities, and reports to routes what OCI is to trust.
task<outcome> reconcile_tls_policy(context& self, shared<gateway_options> options) {
  const auto subject = self.subject<backend_tls_policy>();
  auto refs = rules::references_of(*subject);
  if (options->is_in_proxy())
    std::erase_if(refs, [](const auto& ref) { return rules::names_a<secret>(ref.target); });
  const auto found = co_await load_referents(self, refs);
  if (!found)
    co_return found.error();

  const auto resolved = rules::resolve(*subject, *found);
  backend_tls_report report;

  report.source = source_of(backend_tls_policy::type, subject->meta);
  report.trust = resolved.trust;
  report.trust_for_proxy = resolved.trust_for_proxy;
  self.publish_one(std::move(report));
  if (options->is_in_proxy())
    co_return done{};

  policy_status_writer<backend_tls_policy> writer{self, options};
  co_return co_await writer.write_status(
      [&](const auto&... known) { return rules::status_of(*subject, resolved, known...); });
}

/// A BackendPolicy refers to nothing that needs reading, so Services' actors take it straight from
/// the cache.
task<outcome> reconcile_backend_policy(context& self, shared<gateway_options> options) {
  const auto subject = self.subject<backend_policy>();
  policy_status_writer<backend_policy> writer{self, options};
  co_return co_await writer.write_status(
      [&](const auto&... known) { return rules::status_of(*subject, known...); });
}

} // namespace

void add_routes_and_policies(runtime_options& runtime, const shared<gateway_options>& options) {
  const auto reconciled_by = [&](auto reconcile) {
    return [options, reconcile](context& self) { return reconcile(self, options); };
  };
  append(runtime.watched,
         {&backend_tls_policy::type, &backend_policy::type, &traffic_policy::type});
  append(runtime.reported,
         {&backend_tls_report::type, &policy_report::type, &policy_outcome::type});
  runtime.controllers.push_back(
      controller_for<backend_tls_policy>(reconciled_by(reconcile_tls_policy)));
  runtime.controllers.push_back(traffic_policy_controller(options));
  append(runtime.controllers, route_controllers(options, runtime.api));
  // A BackendPolicy's actor only writes status, which the proxy never does.
  if (!options->is_in_proxy())
    runtime.controllers.push_back(
        controller_for<backend_policy>(reconciled_by(reconcile_backend_policy)));
}

} // namespace troupe
