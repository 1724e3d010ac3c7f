#pragma once

#include "messages/coroutines/reply.hpp"

#include <set>
#include <string>

namespace troupe {

/// DNS, for ExternalName Services. Any thread may call it.
class name_resolver {
public:
  virtual ~name_resolver() = default;

  /// The name's IPv4 addresses that a route may lead to. A name that does not exist has none, and
  /// it is a failure only if DNS gives no answer.
  virtual reply<std::set<std::string>> addresses_of(const std::string& name) = 0;
};

} // namespace troupe
