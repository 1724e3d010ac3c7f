#include "actors/rules/resolve/lower_to_oci.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/resolve/oci_filters.hpp"
#include "messages/base/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

struct set_member {
  weighted_backend backend;
  shared<backend_trust> tls;
  std::optional<rejection> broken;
};

/// The port that the text gives, 0 if it is empty, or nothing if it is not a port.
std::optional<int> parse_port(const std::string& text) {
  if (text.empty())
    return 0;
  const auto port = parse_number<std::uint16_t>(text);
  return port > 0 ? port : std::nullopt;
}

std::optional<rejection> check_spoken(const resolved_backend& backend, const route_traits& traits) {
  if (backend.broken)
    return backend.broken;
  if (backend.is_external)
    return backend.unusable_name("only the fallback proxy can reach");
  if (backend.tls_policy && !backend.trust)
    return backend.bad_policy();
  if (backend.proxy_protocol() > 0)
    return backend.unspoken_protocol("only the fallback proxy sends a PROXY header");
  if (traits.is_stream())
    return std::nullopt;
  if (backend.app_protocol == "kubernetes.io/h2c")
    return backend.unspoken_protocol("OCI never sends HTTP/2 in the clear");
  if (backend.app_protocol == "grpc" && !traits.is_grpc())
    return backend.unspoken_protocol("OCI sends it HTTP/1.1");
  if (backend.expects_tls() && !backend.trust)
    return backend.unspoken_protocol("no BackendTLSPolicy");
  return std::nullopt;
}

/// The backends that have a weight, with each Service port once.
std::vector<set_member> members_of(const resolved_rule& rule, lowered_route& route) {
  std::vector<set_member> members;
  for (const auto& each : rule.backends) {
    const auto weight = each.spec->weight;
    auto broken = check_spoken(each, rule.owner->traits());
    route.note_broken(broken);
    const auto same = std::ranges::find_if(members, [&](const set_member& member) {
      return member.backend.target == each.target && member.broken == broken;
    });
    if (same != members.end())
      same->backend.weight += weight;
    else if (weight > 0)
      members.push_back({{each.target, weight}, each.trust, std::move(broken)});
  }
  return members;
}

bool same_tls(const shared<backend_trust>& one, const shared<backend_trust>& other) {
  return one && other ? *one == *other : one == other;
}

/// A backend set has one TLS setting, so the heaviest backend's holds.
void leave_out_other_tls(std::vector<set_member>& members) {
  const auto heaviest = *std::ranges::max_element(
      members, {}, [](const auto& each) { return each.broken ? 0 : each.backend.weight; });
  for (auto& each : members)
    if (!each.broken && !same_tls(each.tls, heaviest.tls))
      each.broken = {bad_policy_reason,
                     fmt::format("Services {} and {} share a backend set, so they need the same "
                                 "BackendTLSPolicy settings",
                                 to_string(heaviest.backend.target.service),
                                 to_string(each.backend.target.service))};
}

std::int64_t total_weight(const backend_group& group, bool only_left_out = false) {
  return sum_of(group.members, [&](const auto& each) -> std::int64_t {
    return each.is_left_out || !only_left_out ? each.weight : 0;
  });
}

void add_backends(lowered_rule& lowered, const resolved_rule& rule, std::vector<set_member> members,
                  lowered_route& route) {
  leave_out_other_tls(members);
  backend_group group{.identity = members.size() > 1 ? rule.set_identity : "",
                      .health_check_port = parse_port(rule.owner->health_check_port).value_or(0)};
  std::optional<rejection> last_broken;
  for (const auto& [backend, tls, broken] : members) {
    group.members.push_back({backend.target, backend.weight, broken.has_value()});
    route.note_broken(broken);
    if (broken)
      last_broken = broken;
    else
      group.tls = tls;
  }
  const auto lost =
      static_cast<double>(total_weight(group, true)) / static_cast<double>(total_weight(group));
  if (std::ranges::all_of(group.members, &weighted_backend::is_left_out)) {
    lowered.why_closed = reason{cause::broken_backend, {last_broken->message}};
    route.lost_traffic = {rule.owner->traits().is_stream() ? cause::stream_dropped
                                                           : cause::rule_gets_502};
    return;
  }
  if (last_broken && !route.lost_traffic)
    route.lost_traffic = {cause::share_goes_to_others,
                          {fmt::format("{:.1f}", 100 * lost), std::to_string(rule.index)}};
  lowered.backends = std::move(group);
}

std::optional<reason> why_oci_cannot_serve(const resolved_rule& rule) {
  if (const auto field = field_beyond_oci(rule.spec()))
    return rule.locate({cause::unsupported_field, {*field}});
  for (std::size_t index = 0; index < rule.matches.size(); ++index)
    if (const auto why = why_oci_cannot_test(rule.matches[index]))
      return rule.locate({cause::in_match, {std::to_string(index)}, {*why}});
  if (const auto why = check_filters_for_oci(rule))
    return rule.locate(*why);
  if (!parse_port(rule.owner->health_check_port))
    return reason{cause::bad_health_check_port};
  return std::nullopt;
}

lowered_rule lower_rule(const resolved_rule& rule, lowered_route& route) {
  lowered_rule lowered{.why_closed = why_oci_cannot_serve(rule)};
  for (const auto& match : rule.matches)
    (why_oci_cannot_test(match) ? lowered.dropped_matches : lowered.matches).push_back(match);
  auto members = members_of(rule, route);
  for (const auto& mirror : rule.mirrors)
    route.note_broken(mirror.broken);
  if (lowered.why_closed) {
    route.unsupported.push_back(*lowered.why_closed);
  } else if (const auto* target = find_filter<request_redirect>(rule.spec().filters)) {
    lowered.redirection = redirect_of(*target);
  } else if (members.empty()) {
    lowered.why_closed = reason{cause::no_weighted_backend};
  } else {
    lowered.header_edits = header_edits_of(rule.spec().filters);
    add_backends(lowered, rule, std::move(members), route);
  }
  return lowered;
}

/// OCI's weights run from 1 to 100.
bool has_tiny_share(const backend_group& group) {
  const auto total = total_weight(group);
  return std::ranges::any_of(
      group.members, [&](const auto& each) { return std::int64_t{100} * each.weight < total; });
}

std::optional<reason> why_inexact(const resolved_rule& rule, const lowered_rule& lowered) {
  const auto& filters = rule.spec().filters;
  if (const auto field = field_beyond_oci(rule.spec()))
    return reason{cause::field_beyond_oci, {*field}};
  if (!lowered.dropped_matches.empty())
    return reason{
        cause::match_beyond_oci, {}, {*why_oci_cannot_test(lowered.dropped_matches.front())}};
  if (find_filter<request_redirect>(filters) != nullptr)
    return reason{cause::redirect_for_whole_listener};
  if (!header_edits_of(filters).empty())
    return reason{cause::headers_for_whole_listener};
  if (lowered.why_closed)
    return reason{cause::oci_would_answer_502, {}, {*lowered.why_closed}};
  if (std::ranges::any_of(lowered.backends->members, &weighted_backend::is_left_out))
    return reason{cause::backends_need_several_sets};
  if (has_tiny_share(*lowered.backends))
    return reason{cause::share_under_one_percent};
  return std::nullopt;
}

} // namespace

lowered_route lower_to_oci(const std::vector<resolved_rule>& rules) {
  lowered_route route;
  for (const auto& rule : rules) {
    auto& lowered = route.rules.emplace_back(lower_rule(rule, route));
    lowered.name = rule.spec().name;
    lowered.why_inexact = why_inexact(rule, lowered);
    lowered.has_websockets =
        std::ranges::any_of(rule.backends, &resolved_backend::takes_websockets);
  }
  return route;
}

} // namespace troupe::rules
