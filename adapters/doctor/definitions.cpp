#include "adapters/doctor/definitions.hpp"

#include "actors/gateway/supported_releases.hpp"
#include "adapters/doctor/findings.hpp"
#include "adapters/kubernetes/versions.hpp"
#include "adapters/manifests/openapi.hpp"
#include "adapters/yaml/field.hpp"
#include "adapters/yaml/parsers.hpp"
#include "messages/kinds/backend_policy.hpp"
#include "messages/kinds/backend_tls_policy.hpp"
#include "messages/kinds/ec2_instance.hpp"
#include "messages/kinds/gateway.hpp"
#include "messages/kinds/gateway_class.hpp"
#include "messages/kinds/listener_set.hpp"
#include "messages/kinds/reference_grant.hpp"
#include "messages/kinds/routes.hpp"
#include "messages/kinds/traffic_policy.hpp"

namespace troupe::doctor {
namespace {

const std::string install_gateway_api =
    "kubectl apply --server-side -f "
    "https://github.com/kubernetes-sigs/gateway-api/releases/download/v1.7.1/standard-install.yaml";

const std::vector essential_kinds{&gateway_class::type, &gateway::type, &http_route::type};
const std::vector optional_kinds{
    &listener_set::type, &grpc_route::type,      &tcp_route::type,         &udp_route::type,
    &tls_route::type,    &reference_grant::type, &backend_tls_policy::type};

/// The controller may list CRDs, and not get one. Each list holds the kind's CRD, or nothing.
result<std::vector<json::document>> list_definitions(kubernetes_reader& api,
                                                     const std::vector<const kind*>& kinds) {
  const auto queries = map_to_vector(kinds, [](const kind* type) {
    return http::parameters{
        {"fieldSelector", "metadata.name=" + kubernetes::definition_name(*type)}};
  });
  std::vector<json::document> lists;
  for (const auto& each :
       api.get_each({"apis", "apiextensions.k8s.io", "v1", "customresourcedefinitions"}, queries)) {
    if (!each)
      return each.error();
    lists.push_back(*each);
  }
  return lists;
}

json::view definition_in(const json::document& list) {
  const auto items = list.root()["items"].items();
  return items.empty() ? json::view{} : items.front();
}

/// Adds the releases that they are from. `if_missing` is for those that are not there.
void check_gateway_kinds(findings& found, kubernetes_reader& api,
                         const std::vector<const kind*>& kinds, verdict if_missing,
                         std::set<std::string>& releases) {
  const auto lists = list_definitions(api, kinds);
  if (!lists) {
    found.skip("the CRDs", lists.error());
    return;
  }
  std::vector<std::string_view> missing;
  for (std::size_t index = 0; index < kinds.size(); ++index) {
    if (const auto definition = definition_in((*lists)[index]))
      releases.insert(
          definition["metadata"]["annotations"]["gateway.networking.k8s.io/bundle-version"].text(
              "an unknown release"));
    else
      missing.push_back(kinds[index]->name);
  }
  if (!missing.empty())
    found.add(if_missing, "the cluster lacks the Gateway API's CRDs for " + join(missing, ", "),
              "Install the standard channel:\n" + install_gateway_api);
}

/// Returns the releases that the CRDs are from.
std::set<std::string> check_gateway_api(findings& found, kubernetes_reader& api) {
  std::set<std::string> releases;
  check_gateway_kinds(found, api, essential_kinds, verdict::fail, releases);
  check_gateway_kinds(found, api, optional_kinds, verdict::warn, releases);
  if (const auto others = filtered(releases, std::not_fn(is_supported_release)); !others.empty())
    found.warn(fmt::format("the Gateway API's CRDs are of {}, and Troupe is tested with {}x",
                           join(others, ", "), join(supported_releases, "x and ")),
               "If they are newer, upgrade Troupe when you can. If they are older, upgrade them:\n"
                   + install_gateway_api);
  return releases;
}

/// The API server drops a field that its schema lacks.
void find_missing_fields(const yaml::field& wanted, json::view installed, const std::string& path,
                         std::vector<std::string>& into) {
  if (wanted["items"])
    find_missing_fields(wanted["items"], installed["items"], path, into);
  const auto properties = wanted["properties"];
  for (const auto& member : properties.value().entries) {
    const auto name = path + "." + member.name;
    if (const auto has = installed["properties"][member.name])
      find_missing_fields(properties[member], has, name, into);
    else
      into.push_back(name);
  }
}

json::view stored_spec_schema(json::view definition) {
  for (const auto& version : definition["spec"]["versions"].items())
    if (version["storage"].boolean())
      return version["schema"]["openAPIV3Schema"]["properties"]["spec"];
  return {};
}

/// With no `schema_file`, any schema will do.
void check_own_kind(findings& found, kubernetes_reader& api, const installation& installed,
                    const kind& type, std::string_view schema_file = {}) {
  const auto chart_remedy =
      "Let the chart install its CRDs, from the same version as this program:\n"
      + installed.upgrade_command() + " --set crds.install=true";
  const auto lists = list_definitions(api, {&type});
  const auto definition = lists ? definition_in(lists->front()) : json::view{};
  if (!lists)
    found.skip("the CRDs", lists.error());
  else if (!definition)
    found.fail("the cluster lacks the CRD " + kubernetes::definition_name(type), chart_remedy);
  if (!definition || schema_file.empty())
    return;
  const auto schema = yaml::parse_yaml(manifests::crd_schemas().at(schema_file)).front();
  std::vector<std::string> missing;
  find_missing_fields(yaml::field{schema}, stored_spec_schema(definition), "spec", missing);
  if (!missing.empty())
    found.fail(fmt::format("the CRD {} is older than this program, and lacks {}",
                           kubernetes::definition_name(type), join(missing, ", ")),
               chart_remedy);
}

} // namespace

report check_definitions(kubernetes_reader& api, const installation& installed,
                         const config::settings& given) {
  findings found{"crds"};
  if (given.enables_ec2)
    check_own_kind(found, api, installed, ec2_instance::type);
  if (given.enables_gateway == false)
    return found.or_pass("Troupe's CRD is installed");
  const auto releases = check_gateway_api(found, api);
  if (installed.account.name.empty())
    return found.or_pass("the Gateway API is " + join(releases, " and "));
  check_own_kind(found, api, installed, gateway_config::type, "gatewayconfig.json");
  check_own_kind(found, api, installed, backend_policy::type, "backendpolicy.yaml");
  check_own_kind(found, api, installed, traffic_policy::type, "trafficpolicy.yaml");
  return found.or_pass(fmt::format("the Gateway API is {}, and Troupe's own CRDs are up to date",
                                   join(releases, " and ")));
}

} // namespace troupe::doctor
