#include "adapters/haproxy/runtime_map.hpp"

#include "adapters/haproxy/quoting.hpp"
#include "messages/base/collections.hpp"

namespace troupe::haproxy {
namespace {

/// HAProxy reads a whole map in order to change or delete one key. Past so many, it is quicker to
/// send a new version.
constexpr std::size_t most_single_changes = 100;

/// `target` is the map's name, perhaps after a version.
result<done> add_lines(const std::string& target, const string_map& lines, const runtime_api& api) {
  std::vector<std::string> payloads;
  for (const auto& [key, value] : lines) {
    if (payloads.empty()
        || payloads.back().size() + key.size() + value.size() + 2 > largest_payload)
      payloads.emplace_back();
    payloads.back().append(key).append(" ").append(value).append("\n");
  }
  for (const auto& payload : payloads)
    if (auto added = api.order("add map " + target, "", payload); !added)
      return added;
  return done{};
}

} // namespace

runtime_map::runtime_map(std::string name, duration delay, std::string placeholder)
    : name_(std::move(name)), delay_(delay), placeholder_(std::move(placeholder)) {}

void runtime_map::want(const std::string& key, const std::string* value) {
  wanted_[key] = value != nullptr ? std::optional{*value} : std::nullopt;
}

void runtime_map::want_none_under(const std::string& prefix) {
  for (auto each = held_.lower_bound(prefix);
       each != held_.end() && each->first.starts_with(prefix); ++each)
    want(each->first, nullptr);
}

void runtime_map::start() {
  for (auto& [key, value] : std::exchange(wanted_, {}))
    if (value)
      held_.emplace_hint(held_.end(), key, std::move(*value));
}

void runtime_map::add_file(string_map& files) const {
  auto& text = files[name_];
  for (const auto& [key, value] : held_)
    text.append(key).append(" ").append(value).append("\n");
}

result<done> runtime_map::flush(const runtime_api& api) {
  changes at_once;
  std::vector<instant*> due_times;
  for (auto& [key, value] : std::exchange(wanted_, {})) {
    if (final_value_of(key) == value)
      continue;
    delayed_.erase(key);
    if (placeholder_.empty() && (value || delay_ == 0s)) {
      at_once[key] = std::move(value);
      continue;
    }
    if (!placeholder_.empty())
      at_once[key] = placeholder_;
    due_times.push_back(&(delayed_[key] = {std::move(value)}).due);
  }
  auto applied = apply(at_once, api);
  for (auto* const due : due_times)
    *due = std::chrono::steady_clock::now() + delay_;
  return applied;
}

result<done> runtime_map::sweep(const runtime_api& api) {
  const auto now = std::chrono::steady_clock::now();
  changes due;
  std::erase_if(delayed_, [&](const auto& each) {
    return each.second.due <= now && due.emplace(each.first, each.second.value).second;
  });
  return apply(due, api);
}

std::optional<std::string> runtime_map::final_value_of(const std::string& key) const {
  if (const auto* const change = find_or_null(delayed_, key))
    return change->value;
  const auto* const held = find_or_null(held_, key);
  return held != nullptr ? std::optional{*held} : std::nullopt;
}

result<done> runtime_map::apply(const changes& due, const runtime_api& api) {
  string_map added;
  std::vector<std::string> commands;
  for (const auto& [key, value] : due) {
    if (!value) {
      if (held_.erase(key) > 0)
        commands.push_back(fmt::format("del map {} {}", name_, command_word(key)));
    } else if (held_.emplace(key, *value).second) {
      added.emplace(key, *value);
    } else if (std::exchange(held_[key], *value) != *value) {
      commands.push_back(
          fmt::format("set map {} {} {}", name_, command_word(key), command_word(*value)));
    }
  }
  if (commands.size() > most_single_changes)
    return replace_all(api);
  auto ended = add_lines(name_, added, api);
  for (auto each = commands.begin(); ended && each != commands.end(); ++each)
    ended = api.order(*each);
  return ended;
}

result<done> runtime_map::replace_all(const runtime_api& api) const {
  constexpr std::string_view success = "New version created: ";
  const auto answer = api.ask("prepare map " + name_);
  if (!answer)
    return answer.error();
  if (!answer->starts_with(success))
    return failure{fault::rejected, "HAProxy makes no new version of " + name_};
  const auto version = fmt::format("@{} {}", answer->substr(success.size()), name_);
  const auto added = add_lines(version, held_, api);
  return added ? api.order("commit map " + version) : added;
}

} // namespace troupe::haproxy
