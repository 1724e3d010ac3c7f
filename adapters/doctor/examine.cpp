#include "adapters/doctor/examine.hpp"

#include "adapters/doctor/credentials.hpp"
#include "adapters/doctor/definitions.hpp"
#include "adapters/doctor/gateways.hpp"
#include "adapters/doctor/iam.hpp"
#include "adapters/doctor/load_balancers.hpp"
#include "adapters/doctor/network_plugin.hpp"
#include "adapters/doctor/network_rules.hpp"
#include "adapters/doctor/rbac.hpp"
#include "adapters/doctor/reserved_ips.hpp"
#include "adapters/doctor/service_limits.hpp"
#include "adapters/doctor/subnets.hpp"
#include "adapters/doctor/workloads.hpp"

namespace troupe::doctor {
namespace {

/// The checks that need OCI, by their names.
const std::vector<std::pair<std::string, report (*)(const tenancy&)>> tenancy_checks{
    {"load-balancers", check_load_balancers},
    {"compartment", check_compartments},
    {"iam", check_iam},
    {"subnets", check_subnets},
    {"reserved-ips", check_reserved_ips},
    {"limits", check_service_limits},
    {"network-rules", check_network_rules}};

class examination {
public:
  examination(const sources& from, const installation& installed, config::settings given)
      : from_(from), installed_(installed), given_(std::move(given)) {}

  report run() && {
    checks_.push_back(
        {"kubernetes", verdict::pass, "the API server answers at " + from_.api.server().authority});
    check_release();
    if (given_.enables_gateway == false)
      return std::move(checks_);
    from_.show_progress("Reading Gateways and routes");
    if (auto request = from_.read_objects())
      check_sites(*request);
    else
      checks_.push_back(
          {"config", verdict::fail, request.error().message + ", so nothing further was checked",
           "Mend what the rbac check reports, or run doctor as someone who may read that."});
    return std::move(checks_);
  }

private:
  /// With no Deployment to say whether there is a proxy, its Service does.
  bool has_proxy_service() const {
    const auto listed =
        from_.api.get({"api", "v1", "namespaces", given_.lease_namespace, "services"},
                      {{"fieldSelector", "metadata.name=" + given_.fallback_service}});
    return listed && !listed->root()["items"].items().empty();
  }

  void check_release() {
    from_.show_progress("Checking the CRDs");
    append(checks_, check_definitions(from_.api, installed_, given_));
    if (installed_.account.name.empty()) {
      checks_.push_back(
          {"controller", verdict::fail, "Troupe is not installed here",
           "Check kubectl's context, or install the chart:\n"
           "helm install troupe helm/ -n troupe-system --create-namespace -f my-values.yaml"});
      return;
    }
    if (!given_.has_fallback)
      given_.has_fallback = has_proxy_service();
    from_.show_progress("Checking RBAC and the Pods");
    append(checks_, check_rbac(from_.api, installed_, given_));
    append(checks_, check_controller(from_.api, installed_, given_));
    if (given_.has_fallback == true)
      append(checks_, check_proxy(from_.api, {given_.lease_namespace, given_.fallback_service}));
  }

  void check_sites(const plan::plan_request& request) {
    const auto options = plan::extended_options(request);
    const auto& objects = request.live->objects;
    const auto sites = sites_in(request);
    append(checks_, check_configs(sites, options));
    append(checks_, check_network_plugin(from_.api, sites));
    auto cloud = check_tenancy(sites, objects);
    from_.show_progress("Checking the Gateways");
    append(checks_, check_gateways(sites));
    append(checks_, check_routes(objects, options));
    append(checks_, check_backend_health(sites, objects, options, cloud ? &*cloud : nullptr));
    append(checks_, check_rollouts(objects, options));
  }

  /// Returns a reader if OCI can be read.
  std::optional<oci_reader> check_tenancy(const std::vector<site>& sites,
                                          const plan::objects_by_kind& objects) {
    from_.show_progress("Signing in to OCI");
    findings found{"credentials"};
    const auto who = find_principal(found, installed_, given_);
    auto cloud = from_.connect_to_oci();
    if (!cloud)
      note_no_credentials(found, installed_, cloud.error());
    const bool is_signed_in =
        cloud && can_sign_in(found, installed_, *cloud, first_compartment(sites));
    append(checks_, found.or_pass(describe_sign_in(who, installed_)));
    if (!is_signed_in) {
      for (const auto& [name, make] : tenancy_checks)
        checks_.push_back(
            {name, verdict::skip, "OCI cannot be read", "Mend the credentials first."});
      return std::nullopt;
    }
    tenancy in{*cloud, with_groups(*cloud, who), sites, objects};
    if (given_.has_fallback == true)
      in.proxy = {given_.lease_namespace, given_.fallback_service};
    for (const auto& [name, make] : tenancy_checks) {
      from_.show_progress("Checking OCI: " + name);
      append(checks_, make(in));
    }
    append(checks_, from_.check_probe_leftovers(sites));
    return std::move(*cloud);
  }

  const sources& from_;
  const installation& installed_;
  config::settings given_;
  report checks_;
};

} // namespace

report examine(const sources& from, const installation& installed, config::settings given) {
  return examination{from, installed, std::move(given)}.run();
}

report no_cluster(const failure& why) {
  return {
      {"kubernetes", verdict::fail, why.message,
       why.kind == fault::denied
           ? "Sign in as someone who may read that, or name Troupe's namespace with --namespace."
           : "Check --kubeconfig and --context. This must work:\nkubectl get nodes"}};
}

} // namespace troupe::doctor
