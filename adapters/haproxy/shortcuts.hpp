#pragma once

// The router's answers to the plainest requests, worked out in advance so that HAProxy can look
// them up without Lua. A request that finds no shortcut goes to the router, so one may always be
// left out.
//
// A request has one if its host and path alone choose a rule, and that rule has no policy, sends it
// to one backend, and at most changes headers. Five lookups lead there, each with a key that is
// made of the last one's value. Whatever a client wrote is in hex, or comes last.
//
//   Map       Key             Value
//   whole     MARK/SCHEME     PORT
//   prefixes  PORT/ADDRESS    PORT, if the address is in the load balancer's subnets
//   whole     HOST/PORT       SITE. A wildcard's key is DOMAIN*/PORT, and that for any host PORT.
//   prefixes  SITE/PATH/?     UPSTREAM:SERVICE:ORIGIN, and then :RULE if it changes headers
//   whole     UPSTREAM        :SECTION
//
// Before an edit takes effect, each key that it changes is given the value `no_shortcut`. Only when
// every request that was between two lookups has gone on does it get its new one. So a shortcut
// never disagrees with the router, and the edit still takes effect at one stroke.

#include "adapters/haproxy/entry_records.hpp"
#include "adapters/haproxy/shortcut_rules.hpp"

namespace troupe::haproxy {

/// No key is made of it, so the next lookup fails.
inline const std::string no_shortcut = "-";
/// Far longer than a request takes between two lookups.
inline constexpr duration shortcut_delay = 1s;

/// Makes the shortcuts of one port. It keeps the reference to the table.
class port_shortcuts {
public:
  port_shortcuts(const std::string& load_balancer_id, const proxy_table& table, int number);

  /// What the keys of a mark that selects the port are to hold.
  string_map keys_for_mark(const std::string& mark) const;
  void hold_sources(route_data& data, lease_list& owner) const;

  /// Whether nothing but their entries bears on the requests for the hostname.
  bool may_serve(const std::string& hostname) const;
  /// `first_run` has the entries that a request for the hostname meets first, or none.
  lease_list hold_host(const std::string& hostname, const entry_list& first_run,
                       route_data& data) const;

private:
  std::string value_for(const stored_entry& stored) const;

  const proxy_table& table_;
  const proxy_port& port_;
  std::string id_;
  bool has_wildcards_;
  /// The hostnames of the listeners that have policies, and those that cover any of them.
  std::set<std::string> protected_;
  std::set<std::string> covering_protected_;
};

/// The value for the key of an upstream that needs no cookie.
std::string shortcut_to(const std::string& section);

} // namespace troupe::haproxy
