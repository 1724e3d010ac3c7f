#pragma once

#include <string>

namespace troupe {

/// What a replica tells the others of itself. Times are RFC 3339, by its own clock.
struct replica_facts {
  /// As the Lease would name it: its name, `_`, and something unique to the process.
  std::string identity;
  std::string version;
  std::string started_at;
  std::string last_seen;
  bool is_ready = false;

  bool operator==(const replica_facts&) const = default;
};

inline std::string name_in(const std::string& identity) {
  return identity.substr(0, identity.rfind('_'));
}

} // namespace troupe
