#include "adapters/haproxy/filters.hpp"

#include "adapters/haproxy/conditions.hpp"
#include "adapters/haproxy/cors.hpp"
#include "adapters/haproxy/path_reading.hpp"
#include "adapters/haproxy/quoting.hpp"
#include "adapters/system/system.hpp"
#include "messages/base/http_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::haproxy {
namespace {

// -- What can be expressed ------------------------------------------------------------------------

constexpr std::size_t longest_header_name = 255;
constexpr std::int64_t longest_timeout_ms = 2'147'483'647;
/// The rest is for a new path, a cookie, and HAProxy's own bookkeeping.
constexpr std::size_t most_added_bytes = rewrite_room - 4096;

/// A change to the framing would let one request pass for two, on a connection that others share.
bool can_change(const std::string& name) {
  const auto lower = to_lower(name);
  return is_token(name) && lower != "content-length" && lower != "transfer-encoding";
}

bool can_write(const std::pair<std::string, std::string>& header) {
  return can_change(header.first) && header.first.size() <= longest_header_name
         && is_header_value(header.second);
}

bool can_express(const header_changes& changes) {
  return std::ranges::all_of(changes.removed, can_change)
         && std::ranges::all_of(changes.set, can_write)
         && std::ranges::all_of(changes.added, can_write);
}

bool is_host(const std::string& name) {
  return to_lower(name) == "host";
}

bool leaves_one_host(const header_changes& request) {
  const auto spoils = [](const auto& set) {
    return is_host(set.first) && !is_authority(set.second);
  };
  return std::ranges::none_of(request.removed, is_host) && std::ranges::none_of(request.set, spoils)
         && std::ranges::none_of(request.added, [](const auto& add) { return is_host(add.first); });
}

bool can_express(const header_modifier& modifier) {
  return can_express(modifier.changes)
         && (modifier.where == header_edit::side::response || leaves_one_host(modifier.changes));
}

bool can_express(const url_rewrite& rewrite) {
  return rewrite.hostname.empty() || is_authority(rewrite.hostname);
}

bool can_express(const request_redirect& target) {
  const std::set statuses{301, 302, 303, 307, 308};
  return (target.scheme.empty() || is_made_of(target.scheme, ""))
         && (target.hostname.empty() || is_authority(target.hostname))
         && statuses.contains(target.status);
}

bool can_express(const cors_policy& cors) {
  return std::ranges::all_of(cors.methods, is_token) && std::ranges::all_of(cors.headers, is_token)
         && std::ranges::all_of(cors.exposed_headers, is_token);
}

bool can_express(const unknown_filter& /*filter*/) {
  return false;
}

bool can_express_all(const filter_list& filters) {
  return std::ranges::all_of(filters, [](const route_filter& filter) {
    return std::visit([](const auto& each) { return can_express(each); }, filter);
  });
}

bool has_room_for(const filter_list& of_rule, const filter_list& of_backend) {
  const auto added_bytes = [&](header_edit::side where) {
    return header_changes_in(of_rule, where).added_bytes()
           + header_changes_in(of_backend, where).added_bytes();
  };
  const auto* const cors = find_filter<cors_policy>(of_rule);
  const auto response =
      added_bytes(header_edit::side::response) + (cors != nullptr ? cors->added_bytes() : 0);
  return std::max(added_bytes(header_edit::side::request), response) <= most_added_bytes;
}

// -- Steps ----------------------------------------------------------------------------------------

std::string value_format(const std::string& value) {
  const auto bare = trimmed(value);
  return bare.empty() ? "%[str()]" : word(format_literal(bare));
}

steps header_steps(std::string_view stage, const header_changes& changes) {
  steps all;
  for (const auto& name : changes.removed)
    all.push_back({fmt::format("{} del-header {}", stage, word(name))});
  for (const auto& [name, value] : changes.set)
    all.push_back({fmt::format("{} set-header {} {}", stage, word(name), value_format(value))});
  for (const auto& [name, value] : changes.added)
    all.push_back({fmt::format("{} add-header {} {}", stage, word(name), value_format(value))});
  return all;
}

std::string path_format(const path_change& change, const route_match& match) {
  auto text =
      format_literal(to_url_path(change.text.starts_with('/') ? change.text : "/" + change.text));
  if (!change.replaces_prefix)
    return text;
  const auto matched = without_trailing_slashes(match.path).size();
  const auto start = without_trailing_slashes(text);
  // What follows the prefix is empty or starts with a slash, and a path cannot be empty.
  if (start.empty())
    return fmt::format("/%[path,bytes({})]", matched + 1);
  return fmt::format("{}%[path,bytes({})]", start, matched);
}

std::string location_format(const request_redirect& target, const arrival& from) {
  const std::string own_scheme = from.is_secure ? "https" : "http";
  const auto scheme = target.scheme.empty() ? own_scheme : target.scheme;
  const int default_port = scheme == "https" ? 443 : 80;
  const int implied_port = target.scheme.empty() ? from.port : default_port;
  const int port = target.port == 0 ? implied_port : target.port;
  return fmt::format("{}://{}{}%[pathq]", scheme,
                     target.hostname.empty() ? "%[var(txn.host)]" : target.hostname,
                     port == default_port ? "" : fmt::format(":{}", port));
}

steps path_steps(const std::optional<path_change>& change, const arrival& from) {
  return change ? steps{{"http-request set-path " + word(path_format(*change, from.match))}}
                : steps{};
}

steps steps_for(const cors_policy& cors, const arrival& /*from*/) {
  return cors_steps(cors);
}

/// Unlike `http-response`, `http-after-response` also sees HAProxy's own responses, such as
/// redirects.
steps steps_for(const header_modifier& modifier, const arrival& /*from*/) {
  const bool is_request = modifier.where == header_edit::side::request;
  return header_steps(is_request ? "http-request" : "http-after-response", modifier.changes);
}

steps steps_for(const url_rewrite& rewrite, const arrival& from) {
  steps all;
  if (rewrite.path && rewrite.path->replaces_prefix)
    all = refuse_leaving_prefix(without_trailing_slashes(from.match.path).size());
  append(all, path_steps(rewrite.path, from));
  if (!rewrite.hostname.empty())
    all.push_back({"http-request set-header host " + word(rewrite.hostname)});
  return all;
}

steps steps_for(const request_redirect& target, const arrival& from) {
  auto all = path_steps(target.path, from);
  all.push_back({fmt::format("http-request redirect location {} code {}",
                             word(location_format(target, from)), target.status)});
  return all;
}

/// `can_express` keeps such a rule from coming this far.
steps steps_for(const unknown_filter& /*filter*/, const arrival& /*from*/) {
  return {};
}

} // namespace

bool can_express(const proxy_rule& rule) {
  return can_express_all(rule.filters) && has_room_for(rule.filters, {})
         && std::ranges::all_of(rule.backends, [&](const proxy_backend& backend) {
              return can_express_all(backend.filters)
                     && has_room_for(rule.filters, backend.filters);
            });
}

steps steps_of(filter_list filters, const arrival& from) {
  std::ranges::stable_sort(filters, {}, &route_filter::index);
  steps all;
  for (const auto& filter : filters)
    append(all, std::visit([&](const auto& each) { return steps_for(each, from); }, filter));
  return all;
}

steps steps_of(const proxy_rule& rule, const arrival& from) {
  steps all;
  if (from.could_bypass)
    all = refuse_bypass(from.match.path_type);
  if (rule.timeout_ms > 0)
    all.push_back({fmt::format("http-request set-timeout server {}ms",
                               std::min(rule.timeout_ms, longest_timeout_ms))});
  append(all, steps_of(rule.filters, from));
  return all;
}

} // namespace troupe::haproxy
