#include "adapters/haproxy/shortcut_rules.hpp"

#include "messages/proxy/admission.hpp"
#include "messages/proxy/listener_header.hpp"

#include <fmt/format.h>

namespace troupe::haproxy {
namespace {

/// They set req.port for a request with one known mark, from its load balancer's subnets, unless
/// memory may be short or its SNI is not its host. The dot tells an empty scheme from none.
constexpr std::string_view rules_for_trust =
    R"(  http-request set-var(proc.requests_to_reading) var(proc.requests_to_reading),sub(1)
  http-request lua.read_usage if {{ var(proc.requests_to_reading) -m int le 0 }} || {{ date(0,ms),sub(proc.next_reading) ge 0 }}
  http-request set-var(req.scheme) req.hdr(x-forwarded-proto,-1),hex,concat(.)
  http-request set-var(req.source) src,ipmask(32),hex
  http-request set-var(req.port) var(req.mark),concat(/,req.scheme),map_str({whole}),concat(/,req.source),map_beg({prefixes}) if {{ var(proc.has_spare_memory) -m bool }} {{ req.fhdr_cnt({listener_header}) 1 }} {{ var(txn.path) -m found }} !{{ stopping }} !{{ var(req.server_name),strcmp(txn.host) -m bool }}
)";

/// They set txn.section if there is a shortcut. A host with a final dot, or one that is too long to
/// have a key, must not pass for an unknown one.
constexpr std::string_view rules_for_lookup =
    R"(  http-request set-var(req.site) var(txn.host),hex,concat(/,req.port),map_str({whole}) if {is_trusted}
  http-request set-var(req.site) var(txn.host),field(2,.,0),hex,concat(*/,req.port),map_str({whole}) if {is_trusted} !{{ var(req.site) -m found }} {{ var(txn.host) -m reg '{plain_host}' }}
  http-request set-var(req.site) var(req.port),map_str({whole}) if {is_trusted} !{{ var(req.site) -m found }} {{ var(txn.host) -m reg '{plain_host}' }}
  http-request set-var(txn.shortcut) var(req.site),concat(,txn.path,/?),map_beg({prefixes})
  http-request set-var(txn.section,ifnotempty) var(txn.shortcut),field(1,:),map_str({whole}),field(2,:)
)";

/// If Lua fails, HAProxy goes on to the next rule, so that one asks whether it has finished.
constexpr std::string_view rules_for_taking =
    R"(  http-request set-var(txn.client) var(req.forwarded_for),concat() if {is_taken}
  http-request add-header x-request-id %[var(txn.id)] if {is_taken} !{{ req.fhdr(x-request-id) -m found }}
  http-request del-header {listener_header} if {is_taken}
  http-request del-header {admission_header} if {is_taken}
  http-request allow if {is_taken} !{{ var(txn.shortcut),field(4,:) -m len gt 0 }}
  http-request lua.change_headers if {is_taken}
  http-request allow if {{ var(req.has_changed_headers) -m found }}
  http-request set-var(txn.why) 'str("the router ran out of time or memory")' if {is_taken}
  http-request return status 500 default-errorfiles if {is_taken}
  http-request unset-var(txn.shortcut)
)";

constexpr std::string_view plain_host = R"(^[a-z0-9][a-z0-9.-]{0,251}[a-z0-9]\z)";

} // namespace

std::string shortcut_rules() {
  using fmt::arg;
  return fmt::format(
      fmt::runtime(fmt::format("{}{}{}", rules_for_trust, rules_for_lookup, rules_for_taking)),
      arg("is_trusted", "{ var(req.port) -m found }"), arg("whole", shortcuts_map),
      arg("prefixes", shortcut_prefixes_map), arg("plain_host", plain_host),
      arg("is_taken", "{ var(txn.section) -m found }"), arg("listener_header", listener_header),
      arg("admission_header", admission_header));
}

} // namespace troupe::haproxy
