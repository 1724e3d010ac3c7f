#pragma once

#include "messages/route/automaton.hpp"
#include "messages/route/backends.hpp"
#include "messages/route/filters.hpp"
#include "messages/route/match.hpp"
#include "messages/route/reason.hpp"
#include "messages/route/retry_policy.hpp"
#include "messages/route/session_persistence.hpp"

namespace troupe {

struct proxy_backend {
  /// Where to send, or nothing if the reference is broken, so that its share gets 500.
  std::optional<upstream> destination;
  /// The weight is above 0.
  int weight = 1;
  /// The backend's header modifiers and rewrite, which follow the rule's own.
  filter_list filters;

  bool operator==(const proxy_backend&) const = default;
};

struct proxy_mirror {
  /// A larger body is not copied, nor is its request.
  static constexpr std::size_t largest_body = 262'144;

  upstream destination;
  fraction share;

  bool operator==(const proxy_mirror&) const = default;
};

/// A rule as the fallback proxy serves it. With neither a redirect nor a backend it gets 500.
struct proxy_rule {
  filter_list filters;
  std::vector<proxy_backend> backends;
  /// As in `route_rule`.
  std::int64_t timeout_ms = 0;
  bool has_deadline = false;
  /// The matches that the proxy can test, and OCI cannot.
  std::vector<route_match> further_matches;
  /// Why only OCI can reach some backend, if that is so.
  boxed<reason> why_oci_only;
  /// The Services that its backendRefs name, whether or not it sends to them.
  std::set<object_key> named_services;
  /// One for each regular expression that an entry of the rule tests, by its text.
  std::map<std::string, boxed<automaton>> automata;
  boxed<retry_policy> retry;
  boxed<session_persistence> session;
  /// The mirrors among the filters whose references are resolved, and whose share is above 0.
  std::vector<proxy_mirror> mirrors;

  bool redirects() const { return find_filter<request_redirect>(filters) != nullptr; }

  /// The Services that it sends requests to, or copies of them.
  std::set<object_key> services() const {
    std::set<object_key> keys;
    for (const auto& each : backends)
      if (each.destination)
        keys.insert(each.destination->target.service);
    for (const auto& each : mirrors)
      keys.insert(each.destination.target.service);
    return keys;
  }

  bool operator==(const proxy_rule&) const = default;
};

/// A rule as OCI serves it, and under `proxied` as the fallback proxy does.
struct lowered_rule {
  /// The matches that OCI can test.
  std::vector<route_match> matches;
  /// With neither backends nor a redirect the rule fails closed: its requests get an error, and
  /// reach no other route.
  std::optional<backend_group> backends;
  boxed<redirect> redirection;
  std::set<header_edit> header_edits;
  boxed<reason> why_closed;
  /// The matches that OCI cannot express, and that therefore take no request.
  std::vector<route_match> dropped_matches;
  /// Why OCI would not serve the rule exactly, if that is so. The proxy then has to.
  boxed<reason> why_inexact;
  /// The rule as the proxy serves it. It is null if no proxy is installed, and for UDP.
  boxed<proxy_rule> proxied;
  /// Some backend's appProtocol says that it takes WebSockets.
  bool has_websockets = false;
  /// Empty if the rule has no name.
  std::string name;

  bool operator==(const lowered_rule&) const = default;
};

} // namespace troupe
