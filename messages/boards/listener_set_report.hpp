#pragma once

#include "messages/base/rejection.hpp"
#include "messages/boards/report.hpp"

#include <optional>

namespace troupe {

/// What a Gateway's actor has found out about one listener, be it its own or a ListenerSet's.
struct listener_verdict {
  enum class presence : std::uint8_t { unknown, pending, live, down };

  std::optional<rejection> rejected;
  std::optional<rejection> conflict;
  std::optional<rejection> broken_reference;
  /// Another HTTPS listener on its port takes some of the same hosts.
  bool overlaps = false;
  /// The listener is accepted, but has no certificate to present.
  bool lacks_certificate = false;
  /// The listener's first certificate is of no use, so it keeps the one that OCI presents.
  bool keeps_last_certificate = false;
  /// Whether OCI has the listener. It is `unknown` while the load-balancer actor has not answered.
  presence in_cloud = presence::pending;
  /// What is of no effect in its spec, and what OCI has no room for.
  std::string remark;
  std::string warning;

  bool operator==(const listener_verdict&) const = default;
};

/// What a Gateway's actor has to tell a ListenerSet that names it.
struct listener_set_report : object_report {
  static constexpr kind type{"ListenerSetReport"};

  static object_key key_of(const object_key& set_key, const object_key& gateway_key) {
    return {to_string(set_key), to_string(gateway_key)};
  }

  std::optional<rejection> rejected;
  /// One for each of the set's listeners, unless the Gateway does not allow the set.
  std::vector<listener_verdict> listeners;

  bool operator==(const listener_set_report&) const = default;
};

} // namespace troupe
