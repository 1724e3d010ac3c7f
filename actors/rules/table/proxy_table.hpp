#pragma once

// The fallback proxy's side of attach and rank. It reads no Secret, so it cannot judge listeners
// wholly by itself, and takes the controller's word: in status for those that are refused, and in
// the grant for what OCI holds.

#include "actors/rules/table/gateway_input.hpp"
#include "messages/boards/proxy_table.hpp"
#include "messages/kinds/listener_set.hpp"
#include "messages/proxy/grant.hpp"

namespace troupe::rules {

/// `sets` are those that the Gateway allows.
gateway_intent intent_for_proxy(const gateway& subject,
                                const std::vector<shared<listener_set>>& sets,
                                const proxy_grant& grant);

/// Less the parents under which the controller has found its kind of route turned away.
std::vector<parent_ref> parents_for_proxy(const route& subject);

/// The proxy's table for one load balancer. The caller sets its key.
proxy_table table_for(std::vector<gateway_input> gateways, const proxy_grant& grant,
                      const keyring& keys = {});

/// What a table holds once it serves the port just so.
std::string digest_of(int port, const passed_port& passed);

/// Whether there is a key for each of the port's certificates.
bool has_keys_for(const passed_port& passed, const keyring& keys);

/// Those of the keys that the grant names.
keyring keys_for(const proxy_grant& grant, const keyring& keys);

/// Format 1 had no grants. This adds what a Gateway from then had, which stands until the
/// controller has read its load balancer.
void add_format_1_grant(proxy_grant& grant, const std::string& load_balancer_id,
                        const gateway& subject, const std::vector<shared<listener_set>>& sets);

} // namespace troupe::rules
