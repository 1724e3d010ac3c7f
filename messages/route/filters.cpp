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

} // namespace troupe
