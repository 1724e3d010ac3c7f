#include "adapters/haproxy/backend_pool.hpp"

namespace troupe::haproxy {

backend_pool::backend_pool(const wanted_backends& wanted, const proxy_plan& plan) {
  std::map<profile, std::size_t> in_use;
  for (const auto& [id, settings] : wanted) {
    if (settings == nullptr)
      continue;
    numbers_[id] = pairs_.size();
    pairs_.emplace_back(pairs_.size(), settings->section).start_with(*settings, plan);
    ++in_use[settings->section];
  }
  for (const auto& [inherited, count] : spare_pairs(in_use)) {
    for (std::size_t made = 0; made < count; ++made) {
      spare_[inherited].insert(pairs_.size());
      pairs_.emplace_back(pairs_.size(), inherited);
    }
  }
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

std::map<profile, std::size_t> backend_pool::shortage_for(const wanted_backends& wanted) const {
  std::map<profile, std::size_t> shortage;
  for (const auto& [id, settings] : wanted)
    if (settings != nullptr && !is_served(id, *settings))
      ++shortage[settings->section];
  for (auto& [inherited, count] : shortage)
    count -= std::min(count, find_or_empty(spare_, inherited).size());
  std::erase_if(shortage, [](const auto& each) { return each.second == 0; });
  return shortage;
}

std::set<std::string> backend_pool::assign(const wanted_backends& wanted) {
  std::set<std::string> waiting;
  for (const auto& [id, settings] : wanted)
    if (settings == nullptr)
      release(id);
    else if (!is_served(id, *settings) && !move_to_spare(id, *settings))
      waiting.insert(id);
  for (const auto& id : waiting)
    if (!numbers_.contains(id))
      move_to_spare(id, with_default_profile(*wanted.at(id)));
  return waiting;
}

bool backend_pool::move_to_spare(const std::string& id, const backend& settings) {
  auto& spare = spare_[settings.section];
  if (spare.empty())
    return false;
  release(id);
  const auto number = spare.extract(spare.begin()).value();
  pairs_[number].take(settings);
  numbers_[id] = number;
  return true;
}

void backend_pool::release(const std::string& id) {
  if (const auto held = numbers_.extract(id))
    pairs_[held.mapped()].release();
}

section_pair* backend_pool::pair_of(const std::string& id) {
  const auto* const number = find_or_null(numbers_, id);
  return number != nullptr ? &pairs_[*number] : nullptr;
}

void backend_pool::sweep(const runtime_api& api) {
  stream_list streams{api};
  for (std::size_t number = 0; number < pairs_.size(); ++number) {
    auto& pair = pairs_[number];
    if (pair.is_spare())
      continue;
    pair.sweep(api, streams);
    if (pair.is_spare())
      spare_[pair.inherited()].insert(number);
  }
}

} // namespace troupe::haproxy
