#include "adapters/yaml/tree.hpp"

#include "adapters/json/reader.hpp"
#include "adapters/json/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace troupe::yaml {
namespace {

using shape = node::shape;

constexpr std::size_t most_values = 1'000'000;
constexpr std::size_t most_expansion_mib = 8;
/// What a value takes in JSON besides its text.
constexpr std::size_t punctuation = 4;

void limit_nesting(std::size_t levels, std::size_t line) {
  if (levels > json::deepest_nesting)
    throw bad_input{
        line, fmt::format("values nest deeper than the limit of {} levels", json::deepest_nesting)};
}

json::value encode(const node& value) {
  switch (value.is) {
  case shape::null:
    return nullptr;
  case shape::string:
    return value.text;
  case shape::list:
    return json::array(value.entries, [](const entry& item) { return encode(*item.value); });
  case shape::map: {
    json::object members;
    for (const auto& member : value.entries)
      members.add_if(member.value->is != shape::null, member.name, encode(*member.value));
    return members;
  }
  default:
    return json::value::verbatim(value.literal);
  }
}

} // namespace

node string_node(std::string text) {
  return {.is = shape::string, .text = std::move(text)};
}

node number_node(std::string text, double value) {
  if (value == std::trunc(value) && std::abs(value) < 0x1p63)
    return {shape::integer, std::move(text), std::to_string(static_cast<std::int64_t>(value))};
  return {shape::real, std::move(text), fmt::format("{}", value)};
}

node with_member(node map, const std::string& name, node value) {
  auto found = std::ranges::find(map.entries, name, &entry::name);
  if (found == map.entries.end())
    found = map.entries.insert(found, {name});
  found->value = share(std::move(value));
  return map;
}

std::string to_json(const node& value) {
  return encode(value).str();
}

void tree_builder::open(shape container, std::size_t line) {
  if (expects_name())
    throw bad_syntax{line, "a key must be text, not a map or a list; render templates first"};
  limit_nesting(open_.size() + 1, line);
  open_.push_back({.value = {.is = container}, .line = line});
}

shared<node> tree_builder::close() {
  auto finished = std::move(open_.back().value);
  const auto line = open_.back().line;
  open_.pop_back();
  finished.height = 1;
  for (const auto& each : finished.entries) {
    finished.weight += each.name.size() + each.value->weight;
    finished.height = std::max(finished.height, each.value->height + 1);
  }
  return add(std::move(finished), line);
}

bool tree_builder::expects_name() const {
  return !open_.empty() && open_.back().value.is == shape::map && !open_.back().member;
}

void tree_builder::name(std::string text, std::size_t line) {
  open_.back().member = entry{std::move(text), line};
  open_.back().is_merging = false;
}

void tree_builder::merge_next(std::size_t line) {
  name({}, line);
  open_.back().is_merging = true;
}

shared<node> tree_builder::add(node scalar, std::size_t line) {
  if (++values_ > most_values)
    throw bad_input{line, fmt::format("the file passes the limit of {} values", most_values)};
  scalar.weight += scalar.text.size() + punctuation;
  auto added = share(std::move(scalar));
  attach(added, line);
  return added;
}

void tree_builder::add_again(const shared<node>& anchored, std::size_t line) {
  expanded_ += anchored->weight;
  if (expanded_ > most_expansion_mib << 20U)
    throw bad_input{line,
                    fmt::format("aliases expand past the limit of {} MiB", most_expansion_mib)};
  limit_nesting(open_.size() + anchored->height, line);
  attach(anchored, line);
}

void tree_builder::attach(const shared<node>& value, std::size_t line) {
  if (open_.empty()) {
    documents_.push_back({{}, line, value});
    return;
  }
  auto& parent = open_.back();
  if (parent.value.is == shape::list) {
    parent.value.entries.push_back({{}, line, value});
  } else if (!parent.member) {
    if (value->height > 0)
      throw bad_syntax{line, "a key must be text, not a map or a list"};
    name(value->literal.empty() ? value->text : value->literal, line);
  } else {
    auto member = *std::exchange(parent.member, std::nullopt);
    member.value = value;
    if (!parent.is_merging)
      set(parent, std::move(member));
    else if (value->is != shape::list)
      merge(parent, *value, line);
    else
      for (const auto& each : value->entries | std::views::reverse)
        merge(parent, *each.value, line);
  }
}

/// The later of two members wins even if a merge brings it, which is kubectl's way and not YAML's.
void tree_builder::set(unfinished& map, entry member) {
  auto& members = map.value.entries;
  const auto [found, is_new] = map.seen.try_emplace(member.name, members.size(), map.is_merging);
  if (is_new) {
    members.push_back(std::move(member));
    return;
  }
  auto& [position, was_merged] = found->second;
  member.replaced_line = was_merged ? members[position].replaced_line : members[position].line;
  members[position] = std::move(member);
  was_merged = map.is_merging;
}

void tree_builder::merge(unfinished& map, const node& from, std::size_t line) {
  if (from.is != shape::map)
    throw bad_syntax{line, "<< must be given a map, or a list of maps"};
  for (const auto& member : from.entries)
    set(map, member);
}

} // namespace troupe::yaml
