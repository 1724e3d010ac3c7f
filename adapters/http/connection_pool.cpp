#include "adapters/http/connection_pool.hpp"

#include "adapters/http/connection.hpp"

namespace troupe::http {

void connection_pool::put(origin to, std::shared_ptr<connection> link) {
  idle_.push_back({std::move(to), std::move(link), std::chrono::steady_clock::now()});
}

std::shared_ptr<connection> connection_pool::take(const origin& to) {
  const auto oldest_kept = std::chrono::steady_clock::now() - longest_idle_;
  std::erase_if(idle_, [&](const auto& each) { return each.since < oldest_kept; });
  // The newest first, so that those a burst left behind grow old and go.
  for (auto index = idle_.size(); index-- > 0;) {
    if (idle_[index].to != to)
      continue;
    auto link = std::move(idle_[index].link);
    idle_.erase(idle_.begin() + static_cast<std::ptrdiff_t>(index));
    if (link->is_quiet())
      return link;
  }
  return nullptr;
}

void connection_pool::drop_all(const origin& to) {
  std::erase_if(idle_, [&](const auto& each) { return each.to == to; });
}

} // namespace troupe::http
