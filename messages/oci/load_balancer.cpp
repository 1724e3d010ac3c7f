#include "messages/oci/load_balancer.hpp"

namespace troupe::oci {

const char* name_of(lifecycle state) {
  constexpr std::array states{"CREATING", "ACTIVE", "FAILED", "DELETING", "DELETED", "UPDATING"};
  return states.at(static_cast<std::size_t>(state));
}

} // namespace troupe::oci
