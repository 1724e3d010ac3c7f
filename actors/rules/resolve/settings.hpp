#pragma once

// What a Gateway's configs mean for its load balancer.

#include "messages/boards/edge_settings.hpp"
#include "messages/kinds/gateway_config.hpp"
#include "messages/oci/load_balancer.hpp"

namespace troupe::rules {

bool is_ocid(const std::string& text);

/// What is wrong with one config by itself. A ConfigMap has no schema to catch these.
std::optional<std::string> check_settings(const gateway_settings& settings);

/// The Gateway's settings over the class's. Each of them either adopts or creates, so one that
/// says which sets aside what the class says about the other way.
gateway_settings overlay(const gateway_settings& defaults, const gateway_settings& overrides);

/// What keeps the combined settings from naming or describing a load balancer.
std::optional<std::string> check_complete(const gateway_settings& settings);

edge_settings edge_settings_of(const gateway_settings& settings);

std::string display_name_for(const object_key& gateway_key);

/// `settings` are complete and name no existing load balancer.
oci::new_load_balancer describe_new(const gateway_settings& settings, const metadata& gateway);

/// Changes whenever the description does, its children aside.
std::string fingerprint(const oci::new_load_balancer& description);

/// Completes a bandwidth range of which either end may be unset.
oci::bandwidth complete_bandwidth(std::optional<int> minimum, std::optional<int> maximum,
                                  oci::bandwidth otherwise = {10, 100});

} // namespace troupe::rules
