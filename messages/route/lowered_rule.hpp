#pragma once

#include "messages/route/backends.hpp"
#include "messages/route/match.hpp"

namespace troupe {

struct proxy_backend {
  /// Unset if its reference is broken, so that its share gets 500.
  std::optional<upstream> destination;
  /// Above 0.
  int weight = 1;
  /// They follow the rule's own. May be null.
  boxed<header_modifiers> headers;

  bool operator==(const proxy_backend&) const = default;
};

/// A rule as the fallback proxy serves it. With neither a redirect nor a backend it gets 500.
struct proxy_rule {
  /// May be null.
  boxed<rule_filters> filters;
  std::vector<proxy_backend> backends;
  /// Those that it can test, and OCI cannot.
  std::vector<route_match> further_matches;
  /// Why OCI cannot serve the rule exactly. Empty if it can.
  std::string why_needed;
  /// Why only OCI can, if that is so.
  std::string handicap;

  bool operator==(const proxy_rule&) const = default;
};

struct resolved_rule {
  /// Only those that OCI can express.
  std::vector<route_match> matches;
  /// With neither of these two the rule fails closed: its requests get an error, and reach no other
  /// route.
  std::optional<backend_group> backends;
  std::optional<redirect> redirection;
  std::set<header_edit> header_edits;
  std::string why_closed;
  /// The matches that OCI cannot express, and that therefore take no request.
  std::vector<route_match> dropped_matches;
  /// Null if no fallback proxy is installed, and for streams.
  boxed<proxy_rule> proxied;

  bool operator==(const resolved_rule&) const = default;
};

} // namespace troupe
