#include "actors/runtime/history.hpp"

#include <algorithm>

namespace troupe {
namespace {

/// For the nodes and the allocator's headers around a record.
constexpr std::size_t bookkeeping_bytes = 192;

std::size_t size_of(const reconcile_record& record) {
  auto bytes = bookkeeping_bytes + sizeof record + record.outcome.size()
               + (record.triggers.items.capacity() * sizeof(trigger))
               + (record.steps.items.capacity() * sizeof(reconcile_step));
  for (const auto& each : record.triggers.items)
    bytes += each.cause.size();
  for (const auto& each : record.steps.items)
    bytes += each.name.size();
  return bytes;
}

} // namespace

void history::add(owner actor, reconcile_record finished) {
  finished.triggers.items.shrink_to_fit();
  finished.steps.items.shrink_to_fit();
  const auto bytes = size_of(finished);
  std::list<entry> added{{actor, share(std::move(finished)), bytes}};

  const std::scoped_lock lock{mutex_};
  auto& own = by_actor_[actor];
  own.push_back(added.begin());
  by_age_.splice(by_age_.end(), added);
  bytes_ += bytes;
  if (const auto surplus = surplus_in(own))
    drop(actor, *surplus);
  while (bytes_ > limit_bytes_)
    drop(by_age_.front().actor, 0);
}

void history::forget(owner actor) {
  const std::scoped_lock lock{mutex_};
  while (by_actor_.contains(actor))
    drop(actor, 0);
}

/// Which of an actor's reconciles must go, now that it has one more. The newer half is spared,
/// but for a run of idle ones, so that the present is always shown whole.
std::optional<std::size_t> history::surplus_in(const entries& own) {
  const auto is_idle = [](auto each) { return each->record->weight == significance::idle; };
  constexpr auto long_run = idle_reconciles_in_a_row + 1;
  if (own.size() >= long_run && std::all_of(own.end() - long_run, own.end(), is_idle))
    return own.size() - long_run;
  if (own.size() <= reconciles_per_actor)
    return std::nullopt;
  for (std::size_t index = 0; index < reconciles_per_actor / 2; ++index)
    if (own[index]->record->weight != significance::notable)
      return index;
  return 0;
}

void history::drop(owner actor, std::size_t index) {
  auto& own = by_actor_.at(actor);
  const auto dropped = own[index];
  if (index + 1 < own.size()) {
    auto& gap = own[index + 1]->left_out_before;
    gap = index == 0 ? 0 : gap + dropped->left_out_before + 1;
  }
  bytes_ -= dropped->bytes;
  by_age_.erase(dropped);
  own.erase(own.begin() + static_cast<std::ptrdiff_t>(index));
  if (own.empty())
    by_actor_.erase(actor);
}

std::vector<shared<reconcile_record>> history::of(owner actor) const {
  const std::scoped_lock lock{mutex_};
  return map_to_vector(find_or_empty(by_actor_, actor), [](auto& each) {
    if (each->left_out_before == 0)
      return each->record;
    auto counted = *each->record;
    counted.left_out_before = each->left_out_before;
    return share(std::move(counted));
  });
}

std::size_t history::bytes() const {
  const std::scoped_lock lock{mutex_};
  return bytes_;
}

} // namespace troupe
