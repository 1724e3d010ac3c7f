#pragma once

// A rule's filters, as the Gateway API defines them.

#include "messages/kinds/object_ref.hpp"
#include "messages/oci/rule_set_actions.hpp"

#include <variant>
#include <vector>

namespace troupe {

/// Headers are removed first, then set, then added.
struct header_changes {
  using pairs = std::vector<std::pair<std::string, std::string>>;

  std::vector<std::string> removed;
  pairs set;
  /// An added value goes after those that the header has.
  pairs added;

  std::size_t added_bytes() const;
  bool operator==(const header_changes&) const = default;
};

struct header_modifier {
  header_edit::side where = header_edit::side::request;
  header_changes changes;

  std::string type() const {
    return where == header_edit::side::request ? "RequestHeaderModifier" : "ResponseHeaderModifier";
  }
  bool operator==(const header_modifier&) const = default;
};

struct path_change {
  std::string text;
  /// The text replaces the segments that the rule's prefix matched, and not the whole path.
  bool replaces_prefix = false;

  bool operator==(const path_change&) const = default;
};

/// A part that is empty, or 0, is not given. The query is always kept.
struct request_redirect {
  std::string scheme;
  std::string hostname;
  int port = 0;
  std::optional<path_change> path;
  int status = 302;

  static std::string type() { return "RequestRedirect"; }
  bool operator==(const request_redirect&) const = default;
};

struct url_rewrite {
  /// An empty hostname keeps the client's.
  std::string hostname;
  std::optional<path_change> path;

  static std::string type() { return "URLRewrite"; }
  bool operator==(const url_rewrite&) const = default;
};

/// Any list may hold `*`, and an origin's host may start with `*.`.
struct cors_policy {
  std::vector<std::string> origins;
  std::vector<std::string> methods;
  std::vector<std::string> headers;
  std::vector<std::string> exposed_headers;
  bool allows_credentials = false;
  int max_age_seconds = 5;

  /// The bytes that the lists add to a response.
  std::size_t added_bytes() const;
  static std::string type() { return "CORS"; }
  bool operator==(const cors_policy&) const = default;
};

struct fraction {
  int numerator = 100;
  int denominator = 100;

  bool operator==(const fraction&) const = default;
};

struct request_mirror {
  object_ref target;
  std::optional<int> port;
  /// The part of the requests that is copied.
  fraction share;

  static std::string type() { return "RequestMirror"; }
  bool operator==(const request_mirror&) const = default;
};

/// A filter that Troupe does not implement. Its rule fails closed.
struct unknown_filter {
  std::string name;

  std::string type() const { return name; }
  bool operator==(const unknown_filter&) const = default;
};

/// Filters take effect in this order, whichever way a rule lists them.
using route_filter = std::variant<cors_policy, header_modifier, url_rewrite, request_redirect,
                                  request_mirror, unknown_filter>;
using filter_list = std::vector<route_filter>;

/// The filter's `type` in the Gateway API.
std::string type_of(const route_filter& filter);

/// The filter of that type, or null. The API server allows no second one, but of header modifiers
/// and mirrors.
template <class Filter>
const Filter* find_filter(const filter_list& filters) {
  for (const auto& each : filters)
    if (const auto* found = std::get_if<Filter>(&each))
      return found;
  return nullptr;
}

std::vector<request_mirror> mirrors_in(const filter_list& filters);

/// The changes that the filters make to the headers of a request, or of a response.
header_changes header_changes_in(const filter_list& filters, header_edit::side where);

} // namespace troupe
