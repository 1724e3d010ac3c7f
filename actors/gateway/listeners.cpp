#include "actors/gateway/listeners.hpp"

#include "actors/common/reads.hpp"
#include "actors/rules/resolve/attach.hpp"

namespace troupe {
namespace {

listener_set_report report_for(const listener_set& set, const rules::merged_listeners& merged,
                               const rules::gateway_findings& found) {
  listener_set_report report;
  const bool is_allowed = merged.sets.contains(set.meta.key);
  report.source =
      is_allowed ? merged.sets.at(set.meta.key) : source_of(listener_set::type, set.meta);
  report.meta.key = listener_set_report::key_of(set.meta.key, set.gateway_key);
  if (!is_allowed) {
    report.rejected = {"NotAllowed",
                       "the Gateway's allowedListeners does not take namespace " + set.meta.key.ns};
    return report;
  }
  report.listeners = rules::verdicts_on(merged.of(set.meta.key), found.progress_in_cloud());
  if (found.rejected)
    report.rejected = {"ParentNotAccepted", "the Gateway is not accepted; see its status"};
  return report;
}

std::map<object_key, wall_time> expiries_of(const rules::merged_listeners& merged,
                                            const rules::referents& found) {
  std::map<object_key, wall_time> expiries;
  const auto add = [&](const object_key& key) {
    if (const auto& holder = find_or_empty(found.secrets, key); holder && holder->keys)
      expiries[key] = holder->keys->expires_at;
  };
  for (const auto& each : merged.listeners)
    for (const auto& target : each.spec.tls.certificates)
      add(target.key);
  if (merged.client_certificate)
    add(merged.client_certificate->secret_key);
  return expiries;
}

} // namespace

task<result<loaded_listeners>> load_listeners(context& self, shared<gateway> subject, balancer type,
                                              bool can_pass_through, wall_time today,
                                              bool needs_all) {
  auto sets = co_await select_allowed_sets(self, subject);
  for (auto& set : sets)
    set = rules::on_balancer(set, type, can_pass_through);
  auto merged =
      rules::merge_listeners(*rules::on_balancer(subject, type, can_pass_through), std::move(sets));
  const auto found = co_await load_referents(
      self, rules::references_of(merged, *subject),
      needs_all ? std::set<object_key>{} : rules::certificate_secrets_of(merged, *subject));
  if (!found)
    co_return found.error();
  rules::resolve_listeners(merged, *subject, *found, today);
  auto expiries = expiries_of(merged, *found);
  co_return loaded_listeners{std::move(merged), std::move(expiries)};
}

task<int> tell_listener_sets(context& self, const rules::merged_listeners& merged,
                             const rules::gateway_findings& found) {
  const auto named = co_await self.select<listener_set>(under_gateway(self.subject_key()));
  std::vector<listener_set_report> reports;
  int attached = 0;
  for (const auto& set : named) {
    // One that has come since the listeners were merged gets its verdict in the next reconcile.
    const bool is_allowed = co_await allows_set(self, self.subject<gateway>(), set);
    if (is_allowed == merged.sets.contains(set->meta.key))
      reports.push_back(report_for(*set, merged, found));
    attached += is_allowed && rules::is_true(set->status.conditions, "Accepted") ? 1 : 0;
  }
  self.publish(std::move(reports));
  co_return attached;
}

} // namespace troupe
