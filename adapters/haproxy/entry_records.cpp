#include "adapters/haproxy/entry_records.hpp"

#include "adapters/haproxy/policy_records.hpp"
#include "adapters/haproxy/request_log.hpp"
#include "adapters/haproxy/rule_records.hpp"
#include "messages/oci/forwarded_headers.hpp"

namespace troupe::haproxy {
namespace {

/// A pattern that has no automaton matches nothing.
const automaton& automaton_for(const std::string& pattern, const proxy_entry& entry) {
  static const automaton none{.transitions = {automaton::rejected, automaton::accepted},
                              .is_final = {false, true}};
  const auto* const found = entry.rule ? find_or_null(entry.rule->automata, pattern) : nullptr;
  return found != nullptr && *found ? **found : none;
}

lua_table record_of(const automaton& pattern) {
  return lua_table{}
      .add("class_of", lua_list(pattern.class_of))
      .add_number("class_count", pattern.class_count)
      .add_number("start", pattern.start)
      .add("transitions", lua_list(pattern.transitions))
      .add("is_final", lua_list(pattern.is_final, [](bool is_final) { return is_final ? 1 : 0; }));
}

/// The byte that must come next in that state, if there is just one.
std::optional<unsigned char> only_byte_from(const automaton& pattern, automaton::state state) {
  std::optional<unsigned char> only;
  for (std::size_t byte = 0; byte < pattern.class_of.size(); ++byte) {
    if (pattern.transitions[(state * pattern.class_count) + pattern.class_of[byte]]
        == automaton::rejected)
      continue;
    if (only)
      return std::nullopt;
    only = byte;
  }
  return only;
}

std::string certain_start_of(const automaton& pattern) {
  std::string start;
  for (auto state = pattern.start;
       !pattern.is_final[state] && start.size() < pattern.is_final.size();) {
    const auto byte = only_byte_from(pattern, state);
    if (!byte)
      break;
    start += static_cast<char>(*byte);
    state = pattern.transitions[(state * pattern.class_count) + pattern.class_of[*byte]];
  }
  return start;
}

std::string_view name_of(match_type type) {
  switch (type) {
  case match_type::exact:
    return "exact";
  case match_type::prefix:
    return "prefix";
  case match_type::regular_expression:
    return "regular_expression";
  case match_type::starts_with:
    return "starts_with";
  case match_type::ends_with:
    return "ends_with";
  }
  return "";
}

lua_table header_test_of(lua_table test, const value_match& header) {
  return test.add_text("name", to_lower(header.name))
      .add_flag("is_forwarded", oci::is_forwarded_header(header.name))
      .add_flag("takes_any_line",
                header.type == match_type::exact || header.type == match_type::regular_expression);
}

} // namespace

std::string entry_writer::store_once(const auto& source, lease_list& owner) {
  auto& stored = stored_[&source];
  if (stored.id.empty()) {
    stored = store_record(data_.records, record_of(source));
    if constexpr (requires { hold_upstreams(source, stored.leases); })
      hold_upstreams(source, stored.leases);
  }
  return stored.kept_by(owner);
}

stored_entry entry_writer::store(const proxy_entry& entry) {
  stored_entry stored{&entry};
  auto& leases = stored.leases;
  lua_table record;
  record.add("match", match_of(entry.match, entry, leases));
  if (entry.rule) {
    stored.rule_id = store(*entry.rule, leases);
    if (const auto& all = entry.rule->backends; !all.empty() && all.front().destination)
      stored.upstream_id = id_of(*all.front().destination);
    record.add("rule", stored.rule_id)
        .add("policies", store(entry.policies, leases))
        .add_text("origin", to_log_field(entry.origin))
        .add_number("prefix_size", without_trailing_slashes(entry.match.path).size())
        .add_flag("could_bypass", entry.could_bypass)
        .add_flag("could_bypass_by_host", entry.could_bypass_by_host)
        .add_flag("has_path_pattern", is_pattern(entry.match.path_type));
  }
  if (entry.protected_match)
    record.add("protected_match", match_of(*entry.protected_match, entry, leases));
  if (entry.folded_match)
    record.add("folded_match", match_of(*entry.folded_match, entry, leases));
  stored.id = store_record(data_.records, record).kept_by(leases);
  return stored;
}

std::string entry_writer::store(const policy_list& policies, lease_list& owner) {
  const auto id_for = [&](const boxed<policy_report>& each) { return store_once(*each, owner); };
  return policies.empty() ? "" : lua_list(policies, id_for);
}

std::string entry_writer::store(const proxy_rule& rule, lease_list& owner) {
  return store_once(rule, owner);
}

void entry_writer::hold_upstreams(const proxy_rule& rule, lease_list& owner) {
  for (const auto& destination : upstreams_of(rule)) {
    const auto id = id_of(destination);
    owner.push_back(data_.upstreams.hold(id, destination));
    if (rule.session)
      owner.push_back(data_.pinned.hold(id, true));
  }
}

void entry_writer::hold_upstreams(const policy_report& policy, lease_list& owner) {
  if (!policy.auth)
    return;
  const auto id = id_of(policy.authoriser);
  owner.push_back(data_.upstreams.hold(id, policy.authoriser));
  if (!policy.authoriser.tls && !policy.authoriser.speaks_http2)
    owner.push_back(data_.plain_authorisers.hold(id, true));
}

std::string entry_writer::match_of(const route_match& match, const proxy_entry& entry,
                                   lease_list& owner) {
  const auto header_of = [&](const value_match& each) {
    return header_test_of(test_of(each.type, each.value, entry, owner), each).str();
  };
  const auto parameter_of = [&](const value_match& each) {
    return test_of(each.type, each.value, entry, owner).add_text("name", each.name).str();
  };
  return lua_table{}
      .add("path", test_of(match.path_type, match.path, entry, owner).str())
      .add_text_unless_empty("method", match.method)
      .add("headers", match.headers.empty() ? "" : lua_list(match.headers, header_of))
      .add("query", match.query.empty() ? "" : lua_list(match.query, parameter_of))
      .str();
}

lua_table entry_writer::test_of(match_type type, const std::string& text, const proxy_entry& entry,
                                lease_list& owner) {
  lua_table test;
  test.add_text("type", name_of(type));
  if (type == match_type::regular_expression)
    return test.add("value", store_once(automaton_for(text, entry), owner));
  return test.add_text("value", type == match_type::prefix ? without_trailing_slashes(text) : text);
}

// It names every member, so that a new one does not compile until it has been considered.
bool have_same_record(const proxy_entry& one, const proxy_entry& other) {
  const auto recorded = [](const proxy_entry& entry) {
    const auto& [hostname, match, rule, protected_match, could_bypass, origin, route_uid,
                 listener_hostname, policies, folded_match, could_bypass_by_host] = entry;
    return std::tie(match, protected_match, could_bypass, origin, policies, folded_match,
                    could_bypass_by_host);
  };
  return recorded(one) == recorded(other);
}

std::string path_start_of(const proxy_entry& entry) {
  const auto& match = entry.match;
  if (match.path_type == match_type::regular_expression)
    return certain_start_of(automaton_for(match.path, entry));
  if (match.path_type == match_type::ends_with)
    return "";
  return match.path_type == match_type::prefix ? without_trailing_slashes(match.path) : match.path;
}

} // namespace troupe::haproxy
