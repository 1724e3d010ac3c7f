#include "actors/common/writes.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/gateway/parameters.hpp"
#include "actors/gateway/proxy_use.hpp"
#include "actors/gateway/supported_releases.hpp"
#include "actors/rules/resolve/entitlement.hpp"
#include "messages/kinds/resource_definition.hpp"

#include <fmt/format.h>

namespace troupe {
namespace {

const std::string in_use_finalizer = "gateway-exists-finalizer.gateway.networking.k8s.io";

using feature_list = std::vector<std::string>;

// A feature is listed only where all of its conformance tests pass. Without the fallback proxy, OCI
// answers 502 where HTTPRoute's core tests ask for 404 or 500, and so no feature of routes is
// listed.

/// A load balancer has these by itself. Their tests need HTTP listeners, so a network one alone has
/// none.
const feature_list load_balancer_features{
    "Gateway",         "GatewayAddressEmpty",    "GatewayInfrastructure",
    "GatewayPort8080", "GatewayStaticAddresses", "ReferenceGrant"};

/// These need the proxy's routing of requests.
const feature_list proxy_features{"BackendTLSPolicy",
                                  "GatewayBackendClientCertificate",
                                  "GatewayFrontendClientCertificateValidation",
                                  "GatewayHTTPListenerIsolation",
                                  "GatewayRouteHostnameIntersectionPrecedence",
                                  "HTTPRoute",
                                  "HTTPRoute303RedirectStatusCode",
                                  "HTTPRoute307RedirectStatusCode",
                                  "HTTPRoute308RedirectStatusCode",
                                  "HTTPRouteBackendProtocolWebSocket",
                                  "HTTPRouteBackendRequestHeaderModification",
                                  "HTTPRouteBackendTimeout",
                                  "HTTPRouteBackendURLRewrite",
                                  "HTTPRouteCORS",
                                  "HTTPRouteDestinationPortMatching",
                                  "HTTPRouteHostRewrite",
                                  "HTTPRouteMethodMatching",
                                  "HTTPRouteNamedRouteRule",
                                  "HTTPRouteParentRefPort",
                                  "HTTPRoutePathRedirect",
                                  "HTTPRoutePathRewrite",
                                  "HTTPRoutePortRedirect",
                                  "HTTPRouteQueryParamMatching",
                                  "HTTPRouteRequestMirror",
                                  "HTTPRouteRequestMultipleMirrors",
                                  "HTTPRouteRequestPercentageMirror",
                                  "HTTPRouteRequestTimeout",
                                  "HTTPRouteResponseHeaderModification",
                                  "HTTPRouteRetryCodes",
                                  "HTTPRouteRetryConnectionError",
                                  "HTTPRouteSchemeRedirect",
                                  "ListenerSet"};

/// These need a port that is passed through.
const feature_list pass_through_features{
    "GRPCRoute",
    "GRPCRouteNamedRouteRule",
    "GRPCRouteRequestHeaderModifier",
    "GatewayFrontendClientCertificateValidationInsecureFallback",
    "HTTPRouteBackendProtocolH2C",
    "TCPRoute",
    "TLSRoute",
    "TLSRouteModeMixed",
    "TLSRouteModeTerminate"};

/// The result is sorted, as the API asks.
feature_list features_of(balancer type, const traffic_settings& traffic, bool is_proxy_installed) {
  const bool can_pass_through = is_proxy_installed && traffic.can_pass_through();
  const bool is_network = type == balancer::network;
  std::set<std::string> all;
  const auto add_if = [&](bool has_them, const feature_list& more) {
    if (has_them)
      all.insert(more.begin(), more.end());
  };
  add_if(is_network && can_pass_through, {"UDPRoute"});
  add_if(!is_network || can_pass_through, load_balancer_features);
  add_if(is_network ? can_pass_through : is_proxy_installed && traffic.wants_fallback(),
         proxy_features);
  add_if(can_pass_through, pass_through_features);
  // OCI does not tell the proxy the SNI of a connection that it has ended itself.
  add_if(can_pass_through && (is_network || traffic.ends_at_proxy()),
         {"GatewayHTTPSListenerDetectMisdirectedRequests"});
  return {all.begin(), all.end()};
}

void assess_version(gateway_class& subject, const selection<resource_definition>& definitions,
                    const rules::observation& seen) {
  std::set<std::string> others;
  for (const auto& each : definitions)
    if (!is_supported_release(each->gateway_api_release))
      others.insert(each->gateway_api_release);
  std::optional<rejection> against;
  if (!others.empty())
    against = {"UnsupportedVersion",
               fmt::format("the cluster has Gateway API CRDs of {}, and Troupe is tested with {}x. "
                           "It serves what it can read of them, and refuses the rest by name",
                           fmt::join(others, ", "), fmt::join(supported_releases, "x and "))};
  if (!definitions.empty())
    rules::condition_editor{subject.conditions, seen}.set_true_unless(
        "SupportedVersion", against, "the Gateway API's CRDs are supported");
}

task<outcome> reconcile_class(context& self, shared<gateway_options> options) {
  const auto subject = self.subject<gateway_class>();
  if (!options->answers_to(subject->controller_name))
    co_return done_with("it belongs to controller " + subject->controller_name);

  const auto users = co_await self.select<gateway>(gateway::of_class(subject->meta.key.name));
  auto guarded = *subject;
  set_finalizer(guarded.meta, in_use_finalizer, !users.empty());
  if (guarded.meta != subject->meta) {
    const auto saved = co_await self.save(object_part::metadata, guarded);
    if (!saved || subject->meta.deleting)
      co_return saved;
  }

  const auto defaults = co_await load_parameters(self, subject->parameters);
  if (!defaults)
    co_return defaults.error();
  const auto definitions = co_await self.select<resource_definition>(every_object);
  const auto proxy_users = co_await find_proxy_users(self, users, options);
  auto described = *self.subject<gateway_class>();
  assess_version(described, definitions, observe(self, described));
  rules::set_external_names_condition({described.conditions, observe(self, described)},
                                      defaults->settings);
  set_proxy_use_condition({described.conditions, observe(self, described)}, proxy_users);
  described.supported_features =
      features_of(options->balancer_for(subject->controller_name), defaults->settings.traffic,
                  options->fallback.has_value());
  co_return co_await save_acceptance(self, described, defaults->message, "InvalidParameters");
}

} // namespace

controller class_controller(const shared<gateway_options>& options) {
  return controller_for<gateway_class>(
      [options](context& self) { return reconcile_class(self, options); });
}

} // namespace troupe
