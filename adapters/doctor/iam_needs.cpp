#include "adapters/doctor/iam_needs.hpp"

#include "actors/rules/resolve/settings.hpp"
#include "actors/rules/resolve/tls_options.hpp"
#include "messages/kinds/backend_tls_policy.hpp"

namespace troupe::doctor {
namespace {

using enum iam_verb;

/// Lists what one site needs.
class need_lister {
public:
  need_lister(const tenancy& in, const site& place, std::vector<iam_need>& into)
      : in_(in),
        site_(place),
        settings_(place.settings),
        at_(location_of(in.cloud, place)),
        into_(into) {}

  void add_all() {
    if (at_.compartment_id.empty())
      return;
    add({{manage, resource_type_of(settings_.type), at_.compartment_id},
         "load balancers",
         load_balancers_in(at_.compartment_id, settings_.type)});
    for (const auto& id : at_.subnet_ids)
      add_network(id);
    add_reserved_addresses();
    add_certificates();
    if (!is_network())
      add_firewall_and_logs();
    if (settings_.defined_tags && !settings_.defined_tags->empty())
      add({{use, "tag-namespaces"}, "definedTags", {}, true});
  }

private:
  bool is_network() const { return settings_.type == balancer::network; }

  void add(iam_need need) {
    if (!contains(into_, need.wanted, &iam_need::wanted))
      into_.push_back(std::move(need));
  }

  /// A grant in the compartment of the resource that `lookup` reads.
  iam_need beside(const oci_read& lookup, iam_verb verb, std::string type,
                  std::string purpose) const {
    const auto home =
        in_.cloud.get(lookup, +[](json::view source) { return source["compartmentId"].text(); });
    return {
        {verb, std::move(type), home ? *home : at_.compartment_id}, std::move(purpose), {}, !home};
  }

  static iam_need listing(iam_need need, oci::api_name service, const std::string& collection) {
    need.sample = {
        service, {collection}, {{"compartmentId", need.wanted.compartment_id}, {"limit", "1"}}};
    return need;
  }

  void add_network(const std::string& subnet_id) {
    const oci_read subnet{oci::api_name::core, {"subnets", subnet_id}};
    add(listing(beside(subnet, use, "virtual-network-family", "subnetIds"), oci::api_name::core,
                "subnets"));
    if (!rules::edge_settings_of(settings_).has_rules())
      return;
    const std::string purpose = "backendNetworkSecurityGroupIds and sourceRanges";
    for (const auto& need :
         {beside(subnet, manage, "network-security-groups", purpose),
          iam_need{{manage, "network-security-groups", at_.compartment_id}, purpose}})
      add(listing(need, oci::api_name::core, "networkSecurityGroups"));
    add(beside(subnet, manage, "vcns", purpose));
  }

  void add_reserved_addresses() {
    if (at_.is_private)
      return;
    const auto add_for = [&](iam_need need) {
      need.wanted.verb = is_network() ? manage : read;
      add(need);
      if (!is_network())
        add({{manage, "floating-ips", need.wanted.compartment_id},
             need.purpose,
             {},
             need.is_compartment_guessed});
    };
    for (const auto& id : settings_.reserved_ip_ids.value_or(std::vector<std::string>{}))
      add_for(
          beside({oci::api_name::core, {"publicIps", id}}, read, "public-ips", "reservedIpIds"));
    if (site_.subject && std::ranges::any_of(site_.subject->addresses, [](const auto& each) {
          return !each.value.empty();
        }))
      add_for({{read, "public-ips", at_.compartment_id}, "spec.addresses", {}, true});
  }

  void add_firewall_and_logs() {
    if (const auto& id = settings_.traffic.waf_policy_id; id && !id->empty()) {
      add(listing({{manage, "waf-family", at_.compartment_id}, "wafPolicyId"}, oci::api_name::waf,
                  "webAppFirewalls"));
      add(beside({oci::api_name::waf, {"webAppFirewallPolicies", *id}}, manage, "waf-family",
                 "wafPolicyId"));
    }
    if (const auto& id = settings_.log_group_id; id && !id->empty()) {
      auto need =
          beside({oci::api_name::logging, {"logGroups", *id}}, manage, "log-groups", "logGroupId");
      need.sample = {oci::api_name::logging, {"logGroups", *id, "logs"}, {{"limit", "1"}}};
      add(need);
    }
  }

  void add_certificates() {
    if (!site_.subject)
      return;
    for (const auto& each : site_.subject->listeners)
      if (const auto* const id = find_or_null(each.tls.options, rules::certificate_option)) {
        const oci_read certificate{oci::api_name::certificates, {"certificates", *id}};
        const std::string purpose = "the option certificate-ocid";
        add(beside(certificate, read, "leaf-certificate-bundles", purpose));
        add(beside(certificate, manage, "certificate-associations", purpose));
        add_ca_bundles(purpose);
      }
    for (const auto& each : all_of<backend_tls_policy>(in_.objects))
      if (each->options.contains(rules::bundles_option))
        add_ca_bundles("the option trusted-ca-bundle-ocids");
  }

  void add_ca_bundles(const std::string& purpose) {
    for (const auto* const type : {"cabundles", "cabundle-associations"})
      add({.wanted = {manage, type, at_.compartment_id}, .purpose = purpose, .is_optional = true});
  }

  const tenancy& in_;
  const site& site_;
  const gateway_settings& settings_;
  location at_;
  std::vector<iam_need>& into_;
};

} // namespace

std::vector<iam_need> iam_needs_of(const tenancy& in) {
  std::vector<iam_need> needs;
  for (const auto& each : in.sites)
    need_lister{in, each, needs}.add_all();
  return needs;
}

} // namespace troupe::doctor
