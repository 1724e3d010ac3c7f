#pragma once

#include "adapters/haproxy/runtime_api.hpp"

#include <optional>
#include <set>

namespace troupe::haproxy {

/// Where a worker's streams are. It asks the worker once, when it is first needed. If the worker
/// does not answer, there may be a stream anywhere.
class stream_list {
public:
  explicit stream_list(const runtime_api& api) : api_(api) {}

  /// The place is a section's name, or that with a slash and a server's.
  bool has_any_in(const std::string& place);

private:
  const runtime_api& api_;
  std::optional<result<std::set<std::string>>> places_;
};

} // namespace troupe::haproxy
