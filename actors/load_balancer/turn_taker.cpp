#include "actors/load_balancer/turn_taker.hpp"

#include "actors/rules/fill.hpp"

#include <algorithm>

namespace troupe {
namespace {

const oci::backend_set& set_in(const oci::write& change) {
  return std::get<oci::backend_set>(change.part);
}

const std::string& set_name_in(const oci::write& change) {
  return set_in(change).name;
}

} // namespace

std::optional<rules::planned_write>
turn_taker::choose(const std::vector<oci::write>& endpoint_writes,
                   std::optional<rules::planned_write> other, const oci::configuration& observed,
                   const std::string& proxy_set, bool is_other_urgent) {
  update_queue(endpoint_writes);
  const auto write_for = [&](const waiting_set& each) -> const oci::write& {
    return *std::ranges::find(endpoint_writes, each.name, set_name_in);
  };
  const auto urgency_in = [&](const waiting_set& each) {
    return urgency_of(set_in(write_for(each)), observed, proxy_set);
  };
  auto next = std::ranges::min_element(queue_, {}, urgency_in);
  if (next == queue_.end() || (other && lets_other_through(urgency_in(*next), is_other_urgent))) {
    passed_over_ = 0;
    return other;
  }
  passed_over_ = other ? passed_over_ + 1 : 0;

  if (queue_.front().passed_over++ >= most_passes(urgency_in(*next)))
    next = queue_.begin();
  rules::planned_write chosen{write_for(*next)};
  queue_.erase(next);
  return chosen;
}

/// How often in a row a write of this urgency may go ahead of one that has waited longer. A write
/// that is let through before a drain can make it late, so that happens only to prevent starvation.
int turn_taker::most_passes(urgency level) {
  return level <= urgency::drain ? 10 : 3;
}

turn_taker::urgency turn_taker::urgency_of(const oci::backend_set& next,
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

/// `level` is that of the most urgent endpoint write. An urgent write takes turns with drains.
bool turn_taker::lets_other_through(urgency level, bool is_other_urgent) {
  if (!is_other_urgent)
    return passed_over_ >= most_passes(level);
  if (level <= urgency::drain)
    return passed_over_ > 0;
  return queue_.front().passed_over++ < most_passes(urgency::drain);
}

void turn_taker::update_queue(const std::vector<oci::write>& writes) {
  std::erase_if(queue_, [&](const waiting_set& each) {
    return std::ranges::count(writes, each.name, set_name_in) == 0;
  });
  for (const auto& change : writes)
    if (std::ranges::count(queue_, set_name_in(change), &waiting_set::name) == 0)
      queue_.push_back({set_name_in(change)});
}

} // namespace troupe
