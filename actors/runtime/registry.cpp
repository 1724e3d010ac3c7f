#include "actors/runtime/registry.hpp"

namespace troupe {
namespace {

/// A long read lets go of the lock after so many, so that it does not hold up supervisors.
constexpr std::size_t entries_per_lock = 64;

} // namespace

std::shared_ptr<actor_stats> registry::add(const std::string& kind, const std::string& object,
                                           const std::string& parent) {
  const auto id = actor_id(kind, object);
  auto stats = std::make_shared<actor_stats>(actor_facts{id, kind, object, parent}, past_);
  const std::scoped_lock lock{mutex_};
  stats_[id] = stats;
  return stats;
}

void registry::remove(const std::string& id) {
  const std::scoped_lock lock{mutex_};
  stats_.erase(id);
}

std::optional<actor_facts> registry::find(const std::string& id) const {
  std::unique_lock lock{mutex_};
  const auto stats = find_or(stats_, id, nullptr);
  lock.unlock();
  return stats ? std::optional{stats->read()} : std::nullopt;
}

std::vector<actor_facts> registry::of_kind(const std::string& kind) const {
  return with_id_prefix(kind + "/");
}

std::vector<actor_facts> registry::all() const {
  return with_id_prefix("");
}

std::vector<shared<actor_stats>> registry::all_stats(const std::string& id_prefix) const {
  std::vector<shared<actor_stats>> found;
  for (auto next_id = id_prefix;;) {
    const std::scoped_lock lock{mutex_};
    auto at = stats_.lower_bound(next_id);
    const auto has_more = [&] { return at != stats_.end() && at->first.starts_with(id_prefix); };
    for (std::size_t taken = 0; taken < entries_per_lock && has_more(); ++taken, ++at)
      found.push_back(at->second);
    if (!has_more())
      return found;
    next_id = at->first;
  }
}

std::vector<actor_facts> registry::with_id_prefix(const std::string& prefix) const {
  return map_to_vector(all_stats(prefix), &actor_stats::summary);
}

} // namespace troupe
