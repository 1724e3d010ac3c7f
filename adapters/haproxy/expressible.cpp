#include "adapters/haproxy/expressible.hpp"

#include "messages/base/http_text.hpp"

#include <algorithm>

namespace troupe::haproxy {
namespace {

constexpr std::size_t longest_header_name = 255;
constexpr std::size_t longest_cookie_text = 1'280;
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

bool can_express(const request_mirror& /*mirror*/) {
  return true;
}

bool can_express(const session_persistence& session) {
  if (session.uses_header)
    return can_write({session.name, ""}) && !is_hop_header(session.name);
  return is_token(session.name) && is_cookie_path(session.cookie_path)
         && session.name.size() + session.cookie_path.size() <= longest_cookie_text;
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

} // namespace

bool can_express(const proxy_rule& rule) {
  return (!rule.session || can_express(*rule.session)) && can_express_all(rule.filters)
         && has_room_for(rule.filters, {})
         && std::ranges::all_of(rule.backends, [&](const proxy_backend& backend) {
              return can_express_all(backend.filters)
                     && has_room_for(rule.filters, backend.filters);
            });
}

} // namespace troupe::haproxy
