#pragma once

// Two configurations of a load balancer side by side, for people to read.

#include "adapters/views/proxy_split.hpp"
#include "messages/oci/write.hpp"

namespace troupe::views {

enum class part_state : std::uint8_t { in_sync, missing, differs, unwanted, foreign, unknown };

struct part {
  /// As JSON has it, such as `backendSet`.
  std::string type;
  std::string name;
  /// The part's kind and name, such as "backend set troupe_default".
  std::string title;
  part_state state = part_state::unknown;
  std::vector<std::string> desired;
  std::vector<std::string> observed;
  /// What it does for the fallback proxy, if anything.
  std::string role;
};

/// `observed` is null if it is not known.
std::vector<part> compare(const oci::configuration& desired, const oci::configuration* observed,
                          const rules::ownership& ours, const proxy_split& split);

/// An edit in words, such as "remove request header X-Debug".
std::string describe(const header_edit& edit);

json::value to_json(const part& compared);

/// The `type` and `name` of the part that a write changes.
json::object identify(const oci::write& change);

} // namespace troupe::views
