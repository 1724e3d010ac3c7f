#include "actors/rules/resolve/settings.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/core/tags.hpp"
#include "messages/oci/limits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace troupe::rules {
namespace {

constexpr int least_mbps = 10;
constexpr int most_mbps = 8000;
constexpr int greatest_limit = 10'000;
constexpr std::size_t longest_display_name = 255;

using id_list = std::vector<std::string>;

id_list as_list(const std::optional<std::string>& id) {
  return id ? id_list{*id} : id_list{};
}

std::optional<std::string> check_ids(const gateway_settings& settings) {
  const struct {
    const char* key;
    id_list ids;
    std::size_t most;
  } fields[] = {
      {"loadBalancerId", as_list(settings.load_balancer_id), 1},
      {"compartmentId", as_list(settings.compartment_id), 1},
      {"subnetIds", settings.subnet_ids.value_or(id_list{}), 2},
      {"networkSecurityGroupIds", settings.security_group_ids.value_or(id_list{}), 5},
      {"reservedIpIds", settings.reserved_ip_ids.value_or(id_list{}), 2},
  };
  for (const auto& [key, ids, most] : fields) {
    if (ids.size() > most)
      return fmt::format("{} has {} entries; at most {} are allowed", key, ids.size(), most);
    if (const auto odd = std::ranges::find_if_not(ids, is_ocid); odd != ids.end())
      return fmt::format("{}: \"{}\" is not an OCID", key, *odd);
  }
  return std::nullopt;
}

std::optional<std::string> check_bandwidth(const gateway_settings& settings) {
  for (const auto& [key, mbps] : {std::pair{"minimumBandwidthInMbps", settings.minimum_mbps},
                                  std::pair{"maximumBandwidthInMbps", settings.maximum_mbps}})
    if (mbps && (*mbps < least_mbps || *mbps > most_mbps))
      return fmt::format("{} must be between {} and {}", key, least_mbps, most_mbps);
  if (settings.minimum_mbps.value_or(least_mbps) > settings.maximum_mbps.value_or(most_mbps))
    return "minimumBandwidthInMbps must not exceed maximumBandwidthInMbps";
  return std::nullopt;
}

std::optional<std::string> check_terms(const serving_terms& terms) {
  if (terms.backend_mode.value_or("Pod") != "Pod" && terms.backend_mode != "NodePort")
    return "backendMode must be Pod or NodePort";
  if (terms.placement && !placement_named(*terms.placement))
    return "placement must be Auto, Direct or Proxy";
  const auto keys = oci::limit_keys | std::views::keys;
  for (const auto& [key, limit] : terms.limits.value_or(limit_overrides{})) {
    if (std::ranges::count(keys, key) == 0)
      return fmt::format("limits: {} is not one of {}", key, fmt::join(keys, ", "));
    if (limit < 1 || limit > greatest_limit)
      return fmt::format("limits.{} must be between 1 and {}", key, greatest_limit);
  }
  for (const auto& [name, seconds] : terms.idle_timeouts.value_or(std::map<std::string, int>{}))
    if (seconds < 1 || seconds > oci::longest_idle_seconds)
      return fmt::format("idleTimeoutSeconds.{} must be between 1 and {}", name,
                         oci::longest_idle_seconds);
  return std::nullopt;
}

/// They describe the cluster and the tenancy, so they hold for any load balancer.
serving_terms overlay_terms(const serving_terms& defaults, serving_terms own) {
  if (!own.backend_mode)
    own.backend_mode = defaults.backend_mode;
  if (!own.uses_fallback)
    own.uses_fallback = defaults.uses_fallback;
  if (!own.placement)
    own.placement = defaults.placement;
  for (const auto by_key : {&serving_terms::limits, &serving_terms::idle_timeouts}) {
    auto& given = own.*by_key;
    const auto& usual = defaults.*by_key;
    if (!given)
      given = usual;
    else if (usual)
      given->insert(usual->begin(), usual->end());
  }
  return own;
}

bool describes_a_new_one(const gateway_settings& settings) {
  return settings.compartment_id || settings.subnet_ids || settings.is_private
         || settings.reserved_ip_ids || settings.freeform_tags || settings.defined_tags;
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
  if (!settings.retains() && settings.on_deletion.value_or("Delete") != "Delete")
    return "deletionPolicy must be Delete or Retain";
  if (auto in_terms = check_terms(settings.terms))
    return in_terms;
  const auto in_ids = check_ids(settings);
  return in_ids ? in_ids : check_bandwidth(settings);
}

gateway_settings overlay(const gateway_settings& defaults, const gateway_settings& overrides) {
  auto merged = overrides;
  const auto inherit = [&](auto... fields) {
    ((merged.*fields = merged.*fields ? merged.*fields : defaults.*fields), ...);
  };
  inherit(&gateway_settings::on_deletion);
  merged.terms = overlay_terms(defaults.terms, overrides.terms);
  // Defaults that were written for another load balancer must not reshape an adopted one.
  if (overrides.load_balancer_id)
    return merged;
  if (!describes_a_new_one(overrides))
    inherit(&gateway_settings::load_balancer_id);
  inherit(&gateway_settings::compartment_id, &gateway_settings::subnet_ids,
          &gateway_settings::is_private, &gateway_settings::minimum_mbps,
          &gateway_settings::maximum_mbps, &gateway_settings::security_group_ids,
          &gateway_settings::reserved_ip_ids, &gateway_settings::freeform_tags,
          &gateway_settings::defined_tags);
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
  for (const auto& [name, seconds] :
       settings.terms.idle_timeouts.value_or(std::map<std::string, int>{}))
    if (settings.type == balancer::network && (seconds < 120 || seconds > 1800))
      return fmt::format(
          "idleTimeoutSeconds.{} must be between 120 and 1800 on a network load balancer", name);
  return check_bandwidth(settings);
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
      .type = settings.type};
  description.tags[owner_tag] = gateway.uid;
  return description;
}

std::string fingerprint(const oci::new_load_balancer& description) {
  const auto& [name, compartment, subnets, is_private, shape, groups, reserved, tags, defined,
               type] = description;
  return digest(fmt::format("{} {} {} {} {} {} {} {} {} {}{}", name, compartment, subnets,
                            is_private, shape.minimum_mbps, shape.maximum_mbps, groups.ids,
                            reserved, tags, defined, type == balancer::network ? " network" : ""),
                16);
}

oci::bandwidth complete_bandwidth(std::optional<int> minimum, std::optional<int> maximum,
                                  oci::bandwidth otherwise) {
  const auto least =
      minimum.value_or(std::min(otherwise.minimum_mbps, maximum.value_or(otherwise.minimum_mbps)));
  return {least, maximum.value_or(std::max(otherwise.maximum_mbps, least))};
}

} // namespace troupe::rules
