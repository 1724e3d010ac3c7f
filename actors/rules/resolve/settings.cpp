#include "actors/rules/resolve/settings.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/core/tags.hpp"
#include "messages/kinds/gateway_config_fields.hpp"
#include "messages/oci/limits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace troupe::rules {
namespace {

constexpr std::size_t longest_display_name = 255;

using id_list = std::vector<std::string>;
using number_map = std::map<std::string, int>;
using settings_error = std::optional<std::string>;

settings_error check_field(const config_field& field, const std::string& text) {
  if (field.is_ocid && !is_ocid(text))
    return fmt::format("{}: \"{}\" is not an OCID", field.key, text);
  if (field.is_cidr && !parse_block(text))
    return fmt::format("{}: \"{}\" is not an address or a CIDR", field.key, text);
  const auto& choices = field.choices;
  if (!choices.empty() && !contains(choices, text))
    return fmt::format("{} must be {} or {}", field.key,
                       fmt::join(choices.begin(), choices.end() - 1, ", "), choices.back());
  return std::nullopt;
}

settings_error check_field(const config_field& field, const id_list& items) {
  if (std::ssize(items) > field.items.most)
    return fmt::format("{} has {} entries; at most {} are allowed", field.key, items.size(),
                       field.items.most);
  if (field.is_cidr && items.empty())
    return fmt::format("{} must have an entry, or be left out", field.key);
  for (const auto& each : items)
    if (auto error = check_field(field, each))
      return error;
  return std::nullopt;
}

settings_error check_field(const config_field& field, int number) {
  const auto [least, most] = field.numbers;
  if (number < least || number > most)
    return fmt::format("{} must be between {} and {}", field.key, least, most);
  return std::nullopt;
}

settings_error check_field(const config_field& field, const number_map& numbers) {
  const auto keys = oci::limit_keys | std::views::transform(&oci::limit_key::key);
  for (const auto& [key, number] : numbers) {
    if (field.has_limit_keys && !contains(keys, key))
      return fmt::format("{}: {} is not one of {}", field.key, key, fmt::join(keys, ", "));
    const auto path = fmt::format("{}.{}", field.key, key);
    if (auto error = check_field({.key = path, .numbers = field.numbers}, number))
      return error;
  }
  return std::nullopt;
}

/// Any boolean is valid, and so is any tag.
settings_error check_field(const config_field& /*field*/, const auto& /*value*/) {
  return std::nullopt;
}

settings_error check_bandwidth(const gateway_settings& settings) {
  if (settings.minimum_mbps.value_or(bandwidth_range.least)
      > settings.maximum_mbps.value_or(bandwidth_range.most))
    return "minimumBandwidthInMbps must not exceed maximumBandwidthInMbps";
  return std::nullopt;
}

bool describes_a_new_one(const gateway_settings& settings) {
  bool is_so = false;
  const auto note = [&](const config_field& field, const auto& value) {
    is_so = is_so || (value && field.describes == config_field::scope::creation);
  };
  for_each_config_field(note, settings);
  return is_so;
}

bool takes_default(config_field::scope describes, const gateway_settings& defaults,
                   const gateway_settings& overrides) {
  using enum config_field::scope;
  if (describes == edge && overrides.load_balancer_id == defaults.load_balancer_id)
    return true;
  if (describes == any_load_balancer || describes == class_only)
    return describes == any_load_balancer;
  return !overrides.load_balancer_id && (describes != adoption || !describes_a_new_one(overrides));
}

template <class T>
void fill_in(std::optional<T>& own, const std::optional<T>& fallback) {
  if (!own)
    own = fallback;
  else if constexpr (std::same_as<T, number_map>)
    own->merge(fallback.value_or(number_map{}));
}

} // namespace

bool is_ocid(const std::string& text) {
  return text.starts_with("ocid1.") && text.size() <= longest_display_name
         && std::ranges::all_of(text, [](unsigned char letter) {
              return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-';
            });
}

std::optional<std::string> check_settings(const gateway_settings& settings) {
  if (settings.load_balancer_id && describes_a_new_one(settings))
    return "loadBalancerId adopts a load balancer, so compartmentId, subnetIds, isPrivate, "
           "reservedIpIds and tags, which describe a new one, cannot go with it";
  for (const auto& [key, value] : settings.freeform_tags.value_or(string_map{}))
    if (key.starts_with(reserved_tag_prefix))
      return fmt::format("freeformTags: the key {} is reserved for Troupe", key);
  settings_error error;
  const auto check = [&](const config_field& field, const auto& value) {
    if (value && !error)
      error = check_field(field, *value);
  };
  for_each_config_field(check, settings);
  return error ? error : check_bandwidth(settings);
}

gateway_settings overlay(const gateway_settings& defaults, const gateway_settings& overrides) {
  auto merged = overrides;
  const auto merge = [&](const config_field& field, auto& own, const auto& fallback) {
    if (takes_default(field.describes, defaults, overrides))
      fill_in(own, fallback);
  };
  for_each_config_field(merge, merged, defaults);
  return merged;
}

std::optional<std::string> check_complete(const gateway_settings& settings) {
  const bool can_create =
      settings.compartment_id && settings.subnet_ids && !settings.subnet_ids->empty();
  if (!settings.load_balancer_id && !can_create)
    return "the configs of the Gateway and its class must give either loadBalancerId, or "
           "compartmentId and subnetIds";
  if (settings.load_balancer_id && balancer_of(*settings.load_balancer_id) != settings.type)
    return settings.type == balancer::network
               ? "loadBalancerId must name a network load balancer, for this GatewayClass"
               : "loadBalancerId names a network load balancer, which needs a class of the "
                 "network-load-balancer controller";
  if (edge_settings_of(settings).has_rules()
      && settings.security_group_ids.value_or(id_list{}).size() >= oci::security_groups::most)
    return "networkSecurityGroupIds must leave room for Troupe's own group, which "
           "backendNetworkSecurityGroupIds and sourceRanges need";
  for (const auto& [name, seconds] :
       settings.traffic.idle_timeouts.value_or(std::map<std::string, int>{}))
    if (settings.type == balancer::network
        && (seconds < 120 || seconds > oci::longest_network_idle_seconds))
      return fmt::format(
          "idleTimeoutSeconds.{} must be between 120 and 1800 on a network load balancer", name);
  return check_bandwidth(settings);
}

edge_settings edge_settings_of(const gateway_settings& settings) {
  const auto groups = settings.backend_group_ids.value_or(id_list{});
  return {.backend_group_ids = {groups.begin(), groups.end()},
          .source_ranges = parse_blocks(settings.traffic.source_ranges.value_or(id_list{})),
          .waf_policy_id = settings.traffic.waf_policy_id.value_or(""),
          .log_group_id = settings.log_group_id.value_or("")};
}

std::string display_name_for(const object_key& gateway_key) {
  return (gateway_key.ns + "-" + gateway_key.name).substr(0, longest_display_name);
}

oci::new_load_balancer describe_new(const gateway_settings& settings, const metadata& gateway) {
  const auto groups = settings.security_group_ids.value_or(id_list{});
  oci::new_load_balancer description{
      .display_name = display_name_for(gateway.key),
      .compartment_id = settings.compartment_id.value_or(""),
      .subnet_ids = settings.subnet_ids.value_or(id_list{}),
      .is_private = settings.is_private.value_or(false),
      .shape = complete_bandwidth(settings.minimum_mbps, settings.maximum_mbps),
      .groups = {{groups.begin(), groups.end()}},
      .reserved_ip_ids = settings.reserved_ip_ids.value_or(id_list{}),
      .tags = settings.freeform_tags.value_or(string_map{}),
      .defined_tags = settings.defined_tags.value_or(std::map<std::string, string_map>{}),
      .type = settings.type,
      .has_ipv6 = settings.type != balancer::network && settings.has_ipv6 == true};
  description.tags[owner_tag] = gateway.uid;
  return description;
}

std::string fingerprint(const oci::new_load_balancer& description) {
  const auto& [name, compartment, subnets, is_private, shape, groups, reserved, tags, defined, type,
               has_ipv6, children] = description;
  return digest(fmt::format("{} {} {} {} {} {} {} {} {} {}{}{}", name, compartment, subnets,
                            is_private, shape.minimum_mbps, shape.maximum_mbps, groups.ids,
                            reserved, tags, defined, type == balancer::network ? " network" : "",
                            has_ipv6 ? " IPv6" : ""),
                16);
}

oci::bandwidth complete_bandwidth(std::optional<int> minimum, std::optional<int> maximum,
                                  oci::bandwidth otherwise) {
  const auto least =
      minimum.value_or(std::min(otherwise.minimum_mbps, maximum.value_or(otherwise.minimum_mbps)));
  return {least, maximum.value_or(std::max(otherwise.maximum_mbps, least))};
}

} // namespace troupe::rules
