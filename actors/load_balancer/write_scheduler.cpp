#include "actors/load_balancer/write_scheduler.hpp"

#include "actors/rules/compile/fill.hpp"

#include <algorithm>

namespace troupe {

std::optional<rules::planned_write>
write_scheduler::choose(const std::vector<oci::write>& endpoint_writes,
                        std::optional<rules::planned_write> other,
                        const oci::configuration& observed, const std::string& proxy_set,
                        const std::set<std::string>& bypassed_sets) {
  std::vector<queued_write> due;
  for (const auto& change : endpoint_writes) {
    const auto& set = std::get<oci::backend_set>(change.part);
    due.push_back(
        {set.name,
         {change},
         bypassed_sets.contains(set.name) ? urgency::none : urgency_of(set, observed, proxy_set)});
  }
  if (other && other->is_urgent)
    due.push_back({{}, *std::exchange(other, std::nullopt), urgency::drain});
  update_queue(std::move(due));

  auto next = std::ranges::min_element(queue_, {}, &queued_write::level);
  if (next == queue_.end() || (other && passed_over_ >= most_passes(next->level))) {
    passed_over_ = 0;
    return other;
  }
  passed_over_ = other ? passed_over_ + 1 : 0;

  if (queue_.front().passed_over++ >= most_passes(next->level))
    next = queue_.begin();
  auto chosen = std::move(next->planned);
  queue_.erase(next);
  return chosen;
}

/// How often in a row a write of this urgency may go ahead of one that has waited longer. A write
/// that is let through before a drain can make it late, so that happens only to prevent starvation.
int write_scheduler::most_passes(urgency level) {
  return level <= urgency::drain ? 10 : 3;
}

write_scheduler::urgency write_scheduler::urgency_of(const oci::backend_set& next,
                                                     const oci::configuration& observed,
                                                     const std::string& proxy_set) {
  if (!rules::stops_traffic(next, observed))
    return urgency::none;
  if (next.name != proxy_set)
    return urgency::drain;
  auto undrained = next;
  undrained.backends.clear();
  for (auto each : next.backends) {
    each.drain = false;
    undrained.backends.insert(each);
  }
  return rules::stops_traffic(undrained, observed) ? urgency::lost_proxy_pod : urgency::proxy_drain;
}

/// A write that was due before keeps its place, and the others join the end.
void write_scheduler::update_queue(std::vector<queued_write> due) {
  const auto earlier = [&](const queued_write& each) {
    return std::ranges::find(queue_, each.set_name, &queued_write::set_name);
  };
  for (auto& each : due)
    if (const auto found = earlier(each); found != queue_.end())
      each.passed_over = found->passed_over;
  std::ranges::stable_sort(due, {}, earlier);
  queue_ = std::move(due);
}

} // namespace troupe
