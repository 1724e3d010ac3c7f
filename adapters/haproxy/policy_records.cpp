#include "adapters/haproxy/policy_records.hpp"

#include "adapters/haproxy/expressible.hpp"
#include "adapters/haproxy/quoting.hpp"
#include "adapters/haproxy/rule_records.hpp"
#include "messages/base/http_text.hpp"
#include "messages/oci/forwarded_headers.hpp"

namespace troupe::haproxy {
namespace {

std::string range_of(const address_block& block) {
  const auto in_hex = [](const auto& bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); };
  return lua_table{}
      .add_text("first", in_hex(block.first))
      .add_text("last", in_hex(block.last()))
      .str();
}

std::string auth_of(const external_auth& auth, const upstream& authoriser) {
  const auto& granted = auth.response_headers;
  return lua_table{}
      .add_text("upstream", id_of(authoriser))
      .add_text("path", auth.path)
      .add("request_headers", lua_list(auth.request_headers, lua_string))
      .add("response_headers", lua_list(granted, lua_string))
      .add("identity_headers", header_set_of({granted.begin(), granted.end()}))
      .add_text_unless_empty("sign_in_url", auth.sign_in_url)
      .str();
}

/// The counters go by the policy's UID, so an edit does not start them again.
std::string limit_of(const rate_limit& limit, const std::string& policy_uid) {
  return lua_table{}
      .add_text("owner", policy_uid)
      .add_number("requests", limit.requests)
      .add_number("seconds", limit.is_per_minute ? 60 : 1)
      .add_text_unless_empty("header", limit.header)
      .add_flag("is_forwarded", oci::is_forwarded_header(limit.header))
      .str();
}

} // namespace

lua_table record_of(const policy_report& policy) {
  lua_table record;
  record.add_text("title", policy.title());
  if (policy.invalid || !haproxy::can_express(proxy_rule{.filters = policy.filters}))
    return record.add_flag("is_invalid", true);
  return add_header_changes(record, policy.filters)
      .add("sources", policy.allowed_sources ? lua_list(*policy.allowed_sources, range_of) : "")
      .add("auth", policy.auth ? auth_of(*policy.auth, policy.authoriser) : "")
      .add("limit", policy.limit ? limit_of(*policy.limit, policy.source.uid) : "")
      .add("largest_body", policy.largest_body ? std::to_string(*policy.largest_body) : "");
}

std::string header_set_of(const std::set<std::string>& names) {
  lua_table set;
  for (auto name : names) {
    std::ranges::replace(name, '_', '-');
    set.add_keyed(name, "true");
  }
  return set.str();
}

} // namespace troupe::haproxy
