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
                   const std::string& proxy_set) {
  update_queue(endpoint_writes);
  if (queue_.empty() || (other && passed_over_ >= endpoint_writes_in_a_row)) {
    passed_over_ = 0;
    return other;
  }
  passed_over_ = other ? passed_over_ + 1 : 0;

  const auto write_for = [&](const waiting_set& each) -> const oci::write& {
    return *std::ranges::find(endpoint_writes, each.name, set_name_in);
  };
  const auto is_urgent = [&](const waiting_set& each) {
    return rules::stops_traffic(set_in(write_for(each)), observed);
  };
  auto next = std::ranges::find(queue_, proxy_set, &waiting_set::name);
  if (next == queue_.end() || !is_urgent(*next))
    next = std::ranges::find_if(queue_, is_urgent);
  if (next == queue_.end() || queue_.front().passed_over >= endpoint_writes_in_a_row)
    next = queue_.begin();
  else
    ++queue_.front().passed_over;
  rules::planned_write chosen{write_for(*next)};
  queue_.erase(next);
  return chosen;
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
