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

const std::string gateway_api_remedy =
    "Install the standard channel:\nkubectl apply --server-side -f "
    "https://github.com/kubernetes-sigs/gateway-api/releases/download/v1.7.1/standard-install.yaml";
const std::string chart_remedy =
    "Upgrade the release with crds.install=true, or apply the chart's CRDs yourself:\n"
    "helm template troupe helm/ -f my-values.yaml --set crds.install=true "
    "--show-only 'templates/*-crd.yaml' | kubectl apply --server-side -f -";

/// A null view if there is none. The controller may list CRDs, and not get one.
class definition_reader {
public:
  definition_reader(kubernetes_reader& api, findings& found) : api_(api), found_(found) {}

  std::optional<json::view> read(const kind& type) {
    auto listed =
        api_.get({"apis", "apiextensions.k8s.io", "v1", "customresourcedefinitions"},
                 {{"fieldSelector", "metadata.name=" + kubernetes::definition_name(type)}});
    if (!listed) {
      found_.skip("the CRDs", listed.error());
      return std::nullopt;
    }
    last_ = std::move(*listed);
    const auto items = last_.root()["items"].items();
    return items.empty() ? json::view{} : items.front();
  }

private:
  kubernetes_reader& api_;
  findings& found_;
  /// What the last view points into.
  json::document last_;
};

/// Returns the releases that they are from.
std::set<std::string> check_gateway_api(findings& found, definition_reader& reader) {
  constexpr std::array essential{&gateway_class::type, &gateway::type, &http_route::type};
  std::vector<const kind*> kinds{&gateway_class::type, &gateway::type, &listener_set::type,
                                 &reference_grant::type, &backend_tls_policy::type};
  for_each_route_kind([&]<class Route>() { kinds.push_back(&Route::type); });
  std::set<std::string> releases;
  std::vector<std::string_view> missing;
  bool lacks_essential = false;
  for (const auto* type : kinds) {
    const auto definition = reader.read(*type);
    if (definition && *definition) {
      releases.insert(
          (*definition)["metadata"]["annotations"]["gateway.networking.k8s.io/bundle-version"].text(
              "an unknown release"));
    } else if (definition) {
      missing.push_back(type->name);
      lacks_essential |= contains(essential, type);
    }
  }
  if (!missing.empty())
    found.add(lacks_essential ? verdict::fail : verdict::warn,
              "the cluster lacks the Gateway API's CRDs for " + join(missing, ", "),
              gateway_api_remedy);
  if (const auto others = filtered(releases, std::not_fn(is_supported_release)); !others.empty())
    found.warn(fmt::format("the Gateway API's CRDs are of {}, and Troupe is tested with {}x",
                           join(others, ", "), join(supported_releases, "x and ")),
               gateway_api_remedy);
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
void check_own_kind(findings& found, definition_reader& reader, const kind& type,
                    std::string_view schema_file = {}) {
  const auto definition = reader.read(type);
  if (definition && !*definition)
    found.fail("the cluster lacks the CRD " + kubernetes::definition_name(type), chart_remedy);
  if (!definition || !*definition || schema_file.empty())
    return;
  const auto schema = yaml::parse_yaml(manifests::crd_schemas().at(schema_file)).front();
  std::vector<std::string> missing;
  find_missing_fields(yaml::field{schema}, stored_spec_schema(*definition), "spec", missing);
  if (!missing.empty())
    found.fail(fmt::format("the CRD {} is older than this program, and lacks {}",
                           kubernetes::definition_name(type), join(missing, ", ")),
               chart_remedy);
}

} // namespace

report check_definitions(kubernetes_reader& api, const config::settings& given) {
  findings found{"crds"};
  definition_reader reader{api, found};
  if (given.enables_ec2)
    check_own_kind(found, reader, ec2_instance::type);
  if (given.enables_gateway == false)
    return found.or_pass("Troupe's CRD is installed");
  const auto releases = check_gateway_api(found, reader);
  check_own_kind(found, reader, gateway_config::type, "gatewayconfig.json");
  check_own_kind(found, reader, backend_policy::type, "backendpolicy.yaml");
  check_own_kind(found, reader, traffic_policy::type, "trafficpolicy.yaml");
  return found.or_pass(fmt::format("the Gateway API is {}, and Troupe's own CRDs are up to date",
                                   join(releases, " and ")));
}

} // namespace troupe::doctor
