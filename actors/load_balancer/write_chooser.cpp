#include "actors/load_balancer/write_chooser.hpp"

#include "actors/rules/core/reachability.hpp"

namespace troupe {
namespace {

constexpr duration proxy_check_patience = 3s;

/// The sets whose rules are on the proxy for a while, or are being moved there.
std::set<std::string> bypassed_sets(const rules::comparison& state, bool is_moving) {
  std::set<std::string> names;
  for (const auto& [name, set] : state.wanted.backend_sets)
    if (!rules::gets_requests(state.wanted, name)
        && (is_moving || !rules::gets_requests(state.observed, name)))
      names.insert(name);
  return names;
}

} // namespace

std::vector<oci::write> endpoint_writes(const rules::comparison& state,
                                        const retained_sets& retained,
                                        const rules::exclusions& excluded) {
  auto writes = rules::endpoint_writes(state, excluded);
  append(writes, rules::endpoint_writes(
                     {retained.followed, state.observed, state.ours, state.limits}, excluded));
  return writes;
}

std::optional<rules::planned_write> unless_backed_off(const std::optional<oci::write>& change,
                                                      const rules::exclusions& excluded) {
  if (!change || excluded.backed_off_targets.contains(oci::target_of(*change)))
    return std::nullopt;
  return rules::planned_write{*change};
}

void write_chooser::follow(const rules::placement& placed, instant now) {
  if (!placed.awaits_proxy_check)
    proxy_checks_due_.reset();
  else if (!proxy_checks_due_)
    proxy_checks_due_ = now + proxy_check_patience;
}

std::optional<instant> write_chooser::waits_until(instant now) const {
  return proxy_checks_due_ > now ? proxy_checks_due_ : std::nullopt;
}

std::optional<rules::planned_write>
write_chooser::choose(const rules::comparison& state, const retained_sets& retained,
                      const rules::exclusions& excluded,
                      std::optional<rules::planned_write> structural,
                      const std::optional<oci::write>& tags) {
  auto other = std::move(structural);
  const bool is_moving = other && other->is_urgent;
  // The tags come first, unless a rule must move.
  if (other && (is_moving || retained.has_unfollowed))
    other->is_urgent = true;
  else if (auto tagging = unless_backed_off(tags, excluded))
    other = std::move(tagging);
  return scheduler_.choose(endpoint_writes(state, retained, excluded), std::move(other),
                           state.observed, state.ours.naming.default_set(),
                           bypassed_sets(state, is_moving));
}

} // namespace troupe
