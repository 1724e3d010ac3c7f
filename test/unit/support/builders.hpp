#pragma once

// Short ways to write the rules' inputs. Unless a test says otherwise, everything is in the
// namespace `shop`, and routes name the Gateway `edge`.

#include "actors/rules/table/gateway_input.hpp"

namespace troupe::testing {

/// `second` orders objects by creation.
metadata named(const std::string& name, int second = 0);

route_match prefix(const std::string& path);
route_match exact(const std::string& path);

listener http_listener(const std::string& name, int port = 80, const std::string& hostname = "");
/// Its certificate is in the Secret of its own name.
listener https_listener(const std::string& name, int port = 443, const std::string& hostname = "");
parent_ref parent_named(const std::string& name = "edge", const std::string& section = "");

service_port port_of(const std::string& service_name);
std::string set_of(const std::string& service_name);
lowered_rule rule_to(const std::string& service_name, const route_match& match);
lowered_rule redirecting(const route_match& match, const redirect& target = {"https"});
/// Sets the request header X-Team.
lowered_rule editing(lowered_rule rule, const std::string& team);
/// As under a BackendTLSPolicy.
lowered_rule over_tls(lowered_rule rule, const std::string& authorities = "backend ca");
route_report as_grpc(route_report route);

/// Stands in for PEM, which the rules never look into.
key_pair keys_named(const std::string& chain, std::vector<std::string> dns_names = {});

route_report report_of(const std::string& name, std::vector<lowered_rule> rules, int second = 0);
/// Sends `/name` to one Service.
route_report simple_route(const std::string& name, const std::string& service_name, int second = 0);

/// An HTTPS listener gets a certificate whose chain is the listener's name.
gateway_intent intent_of(const std::string& name, std::vector<listener> listeners, int second = 0);
rules::gateway_input serving(const std::vector<route_report>& routes,
                             gateway_intent intent = intent_of("edge", {http_listener("http")}));

/// The entries in status that are Troupe's have the controller name `ours`.
inline bool is_our_entry(const parent_status& entry) {
  return entry.controller_name == "ours";
}

/// `count` pods, with addresses from 10.0.0.`first`.
std::set<oci::backend> pods(int count, int first = 1);

/// Someone else's listener `legacy`, and its set `legacy_pool`.
oci::configuration foreign_listener(int port, int backends = 1);

} // namespace troupe::testing
