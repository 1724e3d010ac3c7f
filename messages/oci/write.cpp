#include "messages/oci/write.hpp"

namespace troupe::oci {

std::string target_of(const write& change) {
  return std::visit([](const auto& part) { return target_of(part); }, change.part);
}

const char* name_of(write::verb action) {
  constexpr std::array verbs{"create", "update", "delete"};
  return verbs.at(static_cast<std::size_t>(action));
}

std::string to_string(const write& change) {
  return name_of(change.action) + (" " + target_of(change));
}

} // namespace troupe::oci
