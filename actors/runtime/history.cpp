#include "actors/runtime/history.hpp"

namespace troupe {
namespace {

/// For the nodes and the allocator's headers around a record.
constexpr std::size_t bookkeeping_bytes = 128;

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
  if (own.size() > reconciles_per_actor)
    drop_oldest_of(actor);
  while (bytes_ > limit_bytes_)
    drop_oldest_of(by_age_.front().actor);
}

void history::forget(owner actor) {
  const std::scoped_lock lock{mutex_};
  while (by_actor_.contains(actor))
    drop_oldest_of(actor);
}

void history::drop_oldest_of(owner actor) {
  auto& own = by_actor_.at(actor);
  bytes_ -= own.front()->bytes;
  by_age_.erase(own.front());
  own.erase(own.begin());
  if (own.empty())
    by_actor_.erase(actor);
}

std::vector<shared<reconcile_record>> history::of(owner actor) const {
  const std::scoped_lock lock{mutex_};
  return map_to_vector(find_or_empty(by_actor_, actor), [](auto& each) { return each->record; });
}

std::size_t history::bytes() const {
  const std::scoped_lock lock{mutex_};
  return bytes_;
}

} // namespace troupe
