#include "messages/route/filters.hpp"

namespace troupe {

std::size_t header_changes::added_bytes() const {
  std::size_t bytes = 0;
  for (const auto* headers : {&set, &added})
    for (const auto& [name, value] : *headers)
      bytes += name.size() + value.size();
  return bytes;
}

std::size_t cors_policy::added_bytes() const {
  constexpr std::size_t separator = 2;
  std::size_t bytes = 0;
  for (const auto* names : {&methods, &headers, &exposed_headers})
    for (const auto& name : *names)
      bytes += name.size() + separator;
  return bytes;
}

std::string type_of(const route_filter& filter) {
  return std::visit([](const auto& each) { return each.type(); }, filter);
}

std::vector<request_mirror> mirrors_in(const filter_list& filters) {
  std::vector<request_mirror> mirrors;
  for (const auto& each : filters)
    if (const auto* mirror = std::get_if<request_mirror>(&each))
      mirrors.push_back(*mirror);
  return mirrors;
}

header_changes header_changes_in(const filter_list& filters, header_edit::side where) {
  for (const auto& each : filters)
    if (const auto* modifier = std::get_if<header_modifier>(&each);
        modifier != nullptr && modifier->where == where)
      return modifier->changes;
  return {};
}

} // namespace troupe
