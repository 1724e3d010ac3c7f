#include "adapters/haproxy/backend_pool.hpp"

namespace troupe::haproxy {

backend_pool::backend_pool(const backends_by_id& wanted, const proxy_plan& plan) {
  std::map<profile, std::size_t> in_use;
  for (const auto& [id, settings] : wanted) {
    numbers_[id] = pairs_.size();
    pairs_.emplace_back(pairs_.size(), settings.section).start_with(settings, plan);
    ++in_use[settings.section];
  }
  for (const auto& [inherited, count] : spare_pairs(in_use))
    for (std::size_t made = 0; made < count; ++made)
      pairs_.emplace_back(pairs_.size(), inherited);
}

std::string backend_pool::text() const {
  std::string all;
  std::set<profile> written;
  for (const auto& pair : pairs_) {
    if (written.insert(pair.inherited()).second)
      all += defaults_for(pair.inherited());
    all += pair.text();
  }
  return all;
}

bool backend_pool::is_served(const std::string& id, const backend& settings) const {
  const auto* const number = find_or_null(numbers_, id);
  return number != nullptr && pairs_[*number].settings() == settings;
}

std::map<profile, std::size_t> backend_pool::shortage_for(const backends_by_id& wanted) const {
  std::map<profile, std::size_t> shortage;
  for (const auto& [id, settings] : wanted)
    if (!is_served(id, settings))
      ++shortage[settings.section];
  for (const auto& pair : pairs_)
    if (const auto found = shortage.find(pair.inherited());
        pair.is_spare() && found != shortage.end() && --found->second == 0)
      shortage.erase(found);
  return shortage;
}

std::set<std::string> backend_pool::assign(const backends_by_id& wanted) {
  std::erase_if(numbers_, [&](const auto& each) {
    const bool has_gone = !wanted.contains(each.first);
    if (has_gone)
      pairs_[each.second].release();
    return has_gone;
  });
  std::set<std::string> waiting;
  for (const auto& [id, settings] : wanted)
    if (!is_served(id, settings) && !move_to_spare(id, settings))
      waiting.insert(id);
  for (const auto& id : waiting)
    if (!numbers_.contains(id))
      move_to_spare(id, with_default_profile(wanted.at(id)));
  return waiting;
}

bool backend_pool::move_to_spare(const std::string& id, const backend& settings) {
  const auto spare = std::ranges::find_if(pairs_, [&](const section_pair& pair) {
    return pair.is_spare() && pair.inherited() == settings.section;
  });
  if (spare == pairs_.end())
    return false;
  if (numbers_.contains(id))
    pairs_[numbers_[id]].release();
  spare->take(settings);
  numbers_[id] = static_cast<std::size_t>(spare - pairs_.begin());
  return true;
}

std::map<std::string, section_pair*> backend_pool::pairs_in_use() {
  std::map<std::string, section_pair*> in_use;
  for (const auto& [id, number] : numbers_)
    in_use[id] = &pairs_[number];
  return in_use;
}

void backend_pool::sweep(const runtime_api& api) {
  stream_list streams{api};
  for (auto& pair : pairs_)
    pair.sweep(api, streams);
}

} // namespace troupe::haproxy
