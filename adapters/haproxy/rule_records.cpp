#include "adapters/haproxy/rule_records.hpp"

#include "adapters/haproxy/expressible.hpp"
#include "adapters/system/system.hpp"
#include "messages/base/http_text.hpp"

#include <numbers>
#include <numeric>

namespace troupe::haproxy {
namespace {

/// HAProxy's timers reach no further.
constexpr std::int64_t longest_timeout_ms = std::int64_t{24} * 24 * 3'600'000;

/// To set a header is to remove it and then add it.
std::string header_changes_of(const filter_list& filters, header_edit::side where) {
  auto [removed, set, added] = header_changes_in(filters, where);
  if (removed.empty() && set.empty() && added.empty())
    return "";
  lua_table changes;
  std::map<std::string, std::string> last_set;
  for (const auto& [name, value] : set)
    last_set[to_lower(name)] = value;
  if (where == header_edit::side::request)
    if (const auto host = last_set.extract("host"))
      changes.add_text("host", host.mapped());
  append(removed, last_set | std::views::keys);
  added.insert(added.begin(), last_set.begin(), last_set.end());
  const auto header_of = [](const auto& header) {
    return lua_table{}
        .add_text("name", to_lower(header.first))
        .add_text("value", trimmed(header.second))
        .str();
  };
  return changes.add("removed", lua_list(map_to_vector(removed, to_lower), lua_string))
      .add("added", lua_list(added, header_of))
      .str();
}

std::string path_change_of(const std::optional<path_change>& change) {
  if (!change)
    return "";
  const auto text = to_url_path(change->text.starts_with('/') ? change->text : "/" + change->text);
  return lua_table{}
      .add_text("text", change->replaces_prefix ? without_trailing_slashes(text) : text)
      .add_flag("replaces_prefix", change->replaces_prefix)
      .str();
}

std::string rewrite_of(const url_rewrite& rewrite) {
  return lua_table{}
      .add_text_unless_empty("host", rewrite.hostname)
      .add("path", path_change_of(rewrite.path))
      .str();
}

std::string redirect_of(const request_redirect& target) {
  return lua_table{}
      .add_text_unless_empty("scheme", target.scheme)
      .add_text_unless_empty("host", target.hostname)
      .add("port", target.port == 0 ? "" : std::to_string(target.port))
      .add("path", path_change_of(target.path))
      .add_number("status", target.status)
      .str();
}

/// An origin with the default port may be sent with it or without.
std::vector<std::string> spellings_of(const std::vector<std::string>& origins) {
  std::vector<std::string> spellings;
  for (const auto& each : origins) {
    auto origin = to_lower(each);
    const std::string default_port = origin.starts_with("https:") ? ":443" : ":80";
    if (origin.ends_with(default_port))
      origin.resize(origin.size() - default_port.size());
    spellings.push_back(origin);
    if (origin.find(':') == origin.rfind(':'))
      spellings.push_back(origin + default_port);
  }
  return spellings;
}

std::string cors_origin_of(const std::string& origin) {
  const auto star = origin.find('*');
  return lua_table{}
      .add_text("start", origin.substr(0, star))
      .add("rest", star == std::string::npos ? "" : lua_string(origin.substr(star + 1)))
      .str();
}

std::string cors_of(const cors_policy& policy) {
  const auto list_or_any = [](const auto& list) {
    return contains(list, "*") ? "*" : join(list, ", ");
  };
  const bool exposes_all = policy.allows_credentials && contains(policy.exposed_headers, "*");
  return lua_table{}
      .add("origins", lua_list(spellings_of(policy.origins), cors_origin_of))
      .add_flag("allows_any_origin", contains(policy.origins, "*"))
      .add_flag("allows_credentials", policy.allows_credentials)
      .add_text_unless_empty("methods", list_or_any(policy.methods))
      .add_text_unless_empty("headers", list_or_any(policy.headers))
      .add_text_unless_empty("exposed_headers",
                             exposes_all ? "" : join(policy.exposed_headers, ", "))
      .add_flag("exposes_all", exposes_all)
      .add_text("max_age", std::to_string(policy.max_age_seconds))
      .str();
}

template <class Filter>
std::string filter_of(const filter_list& filters, std::string (*to_lua)(const Filter&)) {
  const auto* const filter = find_filter<Filter>(filters);
  return filter == nullptr ? "" : to_lua(*filter);
}

/// Steps of this length visit every slot once in a round. The golden ratio spreads them best.
std::int64_t stride_for(std::int64_t slots) {
  auto stride = static_cast<std::int64_t>(static_cast<double>(slots) / std::numbers::phi);
  while (std::gcd(stride, slots) != 1)
    ++stride;
  return stride;
}

upstream tried_once(upstream destination) {
  destination.is_tried_once = true;
  return destination;
}

/// The upstream for a request that the rule's own retries do not cover.
upstream usual_upstream(const upstream& destination, const proxy_rule& rule) {
  return rule.retry && rule.retry->attempts == 0 ? tried_once(destination) : destination;
}

bool has_retries(const proxy_rule& rule) {
  return rule.retry && rule.retry->attempts > 0;
}

lua_table share_of(const proxy_backend& backend, const proxy_rule& rule) {
  lua_table share;
  if (backend.destination)
    share.add_text("upstream", id_of(usual_upstream(*backend.destination, rule)));
  if (backend.destination && has_retries(rule))
    share.add_text("attempt_upstream", id_of(tried_once(*backend.destination)));
  return add_header_changes(share, backend.filters)
      .add("rewrite", filter_of(backend.filters, rewrite_of));
}

void add_shares(lua_table& record, const proxy_rule& rule) {
  int unit = 0;
  for (const auto& each : rule.backends)
    unit = std::gcd(unit, each.weight);
  std::int64_t slots = 0;
  std::vector<std::string> shares;
  for (const auto& each : rule.backends) {
    slots += each.weight / unit;
    shares.push_back(share_of(each, rule).add_number("slots_end", slots).str());
  }
  record.add("shares", lua_list(shares))
      .add_number("slots", slots)
      .add_number("stride", stride_for(slots));
}

std::int64_t within_timers(std::int64_t milliseconds) {
  return std::min(milliseconds, longest_timeout_ms);
}

/// These bound a single attempt.
void add_timeout(lua_table& record, const proxy_rule& rule) {
  const auto of_attempt = rule.retry ? rule.retry->attempt_timeout_ms : 0;
  const auto timeout = of_attempt > 0 ? std::min(of_attempt, rule.timeout_ms) : rule.timeout_ms;
  if (timeout > 0)
    record.add_number("timeout_ms", within_timers(timeout))
        .add_flag("has_deadline", rule.has_deadline || of_attempt > 0);
}

std::string retry_of(const proxy_rule& rule) {
  const auto& retry = *rule.retry;
  lua_table codes;
  for (const int code : retry.codes)
    codes.add_keyed(std::to_string(code), "true");
  return lua_table{}
      .add_number("attempts", retry.attempts)
      .add("codes", codes.str())
      .add_number("backoff_ms", within_timers(retry.backoff_ms))
      .add_number("longest_backoff_ms", within_timers(retry.longest_backoff_ms()))
      .add_number("timeout_ms", within_timers(rule.timeout_ms))
      .add_flag("has_deadline", rule.has_deadline)
      .add_flag("has_attempt_timeout", retry.attempt_timeout_ms > 0)
      .str();
}

std::string mirror_of(const proxy_mirror& mirror) {
  return lua_table{}
      .add_text("upstream", id_of(mirror.destination))
      .add_number("numerator", mirror.share.numerator)
      .add_number("denominator", mirror.share.denominator)
      .str();
}

std::string session_of(const session_persistence& session) {
  const auto& timeout = session.absolute_timeout_ms;
  auto attributes = fmt::format("; Path={}; HttpOnly", session.cookie_path);
  if (timeout && session.is_permanent)
    attributes += fmt::format("; Max-Age={}", (*timeout + 999) / 1000);
  return lua_table{}
      .add_text("name", session.uses_header ? to_lower(session.name) : session.name)
      .add_text_unless_empty("attributes", session.uses_header ? "" : attributes)
      .add("timeout_ms", timeout ? std::to_string(*timeout) : "")
      .str();
}

} // namespace

lua_table& add_header_changes(lua_table& record, const filter_list& filters) {
  return record.add("request", header_changes_of(filters, header_edit::side::request))
      .add("response", header_changes_of(filters, header_edit::side::response));
}

std::string id_of(const upstream& destination) {
  const auto& [target, speaks_http2, tls, is_stream, is_tried_once, is_external, proxy_protocol] =
      destination;
  return id_of(fmt::format(
      "{} {} {} {} {} {} {} {}", lua_string(to_string(target.service)), target.port, is_stream,
      speaks_http2, is_tried_once, is_external, proxy_protocol,
      tls ? lua_string(tls->hostname) + lua_string(tls->client_certificate) + tls->authorities
          : ""));
}

std::vector<upstream> upstreams_of(const proxy_rule& rule) {
  if (rule.redirects())
    return {};
  auto all = map_to_vector(rule.mirrors, [](const auto& each) { return each.destination; });
  for (const auto& each : rule.backends) {
    if (each.destination)
      all.push_back(usual_upstream(*each.destination, rule));
    if (each.destination && has_retries(rule))
      all.push_back(tried_once(*each.destination));
  }
  return all;
}

lua_table record_of(const proxy_rule& rule) {
  lua_table record;
  if (!can_express(rule))
    return record.add_text("why_closed", "the rule has a filter that HAProxy cannot carry out");
  add_header_changes(record, rule.filters)
      .add("cors", filter_of(rule.filters, cors_of))
      .add("rewrite", filter_of(rule.filters, rewrite_of))
      .add("redirect", filter_of(rule.filters, redirect_of))
      .add("retry", rule.retry ? retry_of(rule) : "")
      .add("mirrors", rule.mirrors.empty() ? "" : lua_list(rule.mirrors, mirror_of))
      .add("session", rule.session ? session_of(*rule.session) : "");
  add_timeout(record, rule);
  if (rule.backends.empty())
    record.add_text("why_closed",
                    "the rule is refused or has no backend; the route's status says which");
  else
    add_shares(record, rule);
  return record;
}

std::string without_trailing_slashes(std::string path) {
  while (path.ends_with('/'))
    path.pop_back();
  return path;
}

} // namespace troupe::haproxy
