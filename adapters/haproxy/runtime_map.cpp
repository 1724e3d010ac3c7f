#include "adapters/haproxy/runtime_map.hpp"

#include "adapters/haproxy/quoting.hpp"

#include <fmt/format.h>

namespace troupe::haproxy {

runtime_map::runtime_map(std::string name, string_map held, duration delay)
    : name_(std::move(name)), held_(std::move(held)), delay_(delay) {}

void runtime_map::add_file(string_map& files) const {
  auto& text = files[name_];
  for (const auto& [key, value] : held_)
    text.append(key).append(" ").append(value).append("\n");
}

result<done> runtime_map::follow(const string_map& wanted, const runtime_api& api) {
  if (auto added = add_missing(wanted, api); !added)
    return added;
  const auto removal_time = std::chrono::steady_clock::now() + delay_;
  for (auto& [key, value] : held_) {
    const auto found = wanted.find(key);
    if (found == wanted.end()) {
      removal_times_.emplace(key, removal_time);
      continue;
    }
    removal_times_.erase(key);
    if (found->second == value)
      continue;
    value = found->second;
    if (auto set = api.order(fmt::format("set map {} {} {}", name_, key, command_word(value)));
        !set)
      return set;
  }
  return sweep(api);
}

result<done> runtime_map::add_missing(const string_map& wanted, const runtime_api& api) {
  std::vector<std::string> payloads;
  for (const auto& [key, value] : wanted) {
    if (!held_.try_emplace(key, value).second)
      continue;
    const auto line = fmt::format("{} {}\n", key, value);
    if (payloads.empty() || payloads.back().size() + line.size() > largest_payload)
      payloads.emplace_back();
    payloads.back() += line;
  }
  for (const auto& payload : payloads)
    if (auto added = api.order("add map " + name_, "", payload); !added)
      return added;
  return done{};
}

result<done> runtime_map::sweep(const runtime_api& api) {
  const auto now = std::chrono::steady_clock::now();
  for (auto each = removal_times_.begin(); each != removal_times_.end();) {
    if (each->second > now) {
      ++each;
      continue;
    }
    if (auto removed = api.order(fmt::format("del map {} {}", name_, each->first)); !removed)
      return removed;
    held_.erase(each->first);
    each = removal_times_.erase(each);
  }
  return done{};
}

} // namespace troupe::haproxy
