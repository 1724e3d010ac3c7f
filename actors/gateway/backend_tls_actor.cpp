// A BackendTLSPolicy's actor reads its authorities, reports what OCI is to trust, and writes its
// status. It needs no finalizer: a CA bundle is part of each load balancer that uses it, and goes
// when no backend set does.

#include "actors/common/reads.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/gateway/parent_entries.hpp"
#include "actors/rules/backend_tls.hpp"

namespace troupe {
namespace {

/// Adds to `gateways` those whose routes name the targets.
task<done> study_targets(context& self, shared<backend_tls_policy> subject,
                         rules::policy_findings& findings, std::set<object_key>& gateways) {
  for (const auto& aim : subject->targets) {
    auto finding = self.find<service>(aim.service);
    const auto target = co_await finding;
    findings.found.services[aim.service] = target;

    auto selecting_rivals = self.select<backend_tls_policy>(concerning_service(aim.service));
    const auto rivals = co_await selecting_rivals;
    for (const auto& rival : rivals)
      findings.rivals.push_back(rival);

    auto selecting_routes = self.select<route_report>(concerning_service(aim.service));
    const auto routes = co_await selecting_routes;
    for (const auto& route : routes)
      gateways.insert(route->gateways.begin(), route->gateways.end());
  }
  co_return done{};
}

/// After a restart the routes have yet to report, which must not wipe out the policy's status.
task<bool> awaits_routes(context& self, object_key gateway_key) {
  std::vector terms{under_gateway(gateway_key)};
  auto selecting_sets = self.select<listener_set>(terms.front());
  const auto sets = co_await selecting_sets;
  for (const auto& set : sets)
    terms.push_back(under_listener_set(set->meta.key));

  for (const auto& term : terms) {
    auto naming = select_routes(self, term);
    const auto named = co_await naming;
    auto hearing = self.select<route_report>(term);
    const auto reports = co_await hearing;
    for (const auto& route : named)
      if (route->unreadable.empty() && !reports.find(route_report::key_of(route->id())))
        co_return true;
  }
  co_return false;
}

/// `held` gets the Gateways that are yet to be taken over.
task<done> choose_ancestors(context& self, std::set<object_key> users,
                            shared<gateway_options> options, rules::policy_findings& findings,
                            std::set<object_key>& held) {
  const auto subject = self.subject<backend_tls_policy>();
  auto candidates = users;
  for (const auto& entry : subject->status)
    if (options->answers_to(entry.controller_name))
      candidates.insert(entry.parent.resolved_from(subject->meta.key.ns));
  for (const auto& key : candidates) {
    auto finding = find_our_gateway(self, key, options);
    const auto parent = co_await finding;
    if (parent.is_held)
      held.insert(key);
    bool is_ancestor = parent.subject && users.contains(key);
    if (parent.subject && !is_ancestor) {
      auto asking = awaits_routes(self, key);
      is_ancestor = co_await asking;
    }
    if (is_ancestor)
      findings.gateways[key] = parent.controller_name;
  }
  co_return done{};
}

task<outcome> reconcile_policy(context& self, shared<gateway_options> options) {
  const auto subject = self.subject<backend_tls_policy>();
  auto loading = load_referents(self, rules::references_of(*subject));
  const auto found = co_await loading;
  if (!found)
    co_return found.error();

  rules::policy_findings findings{rules::resolve(*subject, *found)};
  backend_tls_report report;
  report.meta = identity_of(subject->meta);
  report.trust = findings.resolved.trust;
  self.publish(std::vector{std::move(report)});

  std::set<object_key> users;
  auto studying = study_targets(self, subject, findings, users);
  co_await studying;
  std::set<object_key> held;
  auto choosing = choose_ancestors(self, users, options, findings, held);
  co_await choosing;

  const rules::entry_filter is_ours = [&](const parent_status& entry) {
    return options->answers_to(entry.controller_name)
           && !held.contains(entry.parent.resolved_from(subject->meta.key.ns));
  };
  auto saving = save_parent_entries<backend_tls_policy>(
      self, rules::status_of(*subject, findings, is_ours, observe(self, *subject)), is_ours);
  const auto saved = co_await saving;
  if (saved && findings.gateways.empty())
    co_return done_with("no route that Troupe serves names its Services");
  co_return saved;
}

} // namespace

controller backend_tls_controller(const shared<gateway_options>& options) {
  return controller_for<backend_tls_policy>(
      [options](context& self) { return reconcile_policy(self, options); });
}

} // namespace troupe
