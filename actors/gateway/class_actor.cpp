#include "actors/common/writes.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/gateway/parameters.hpp"
#include "messages/kinds/resource_definition.hpp"

#include <fmt/format.h>

namespace troupe {
namespace {

const std::string in_use_finalizer = "gateway-exists-finalizer.gateway.networking.k8s.io";

/// An extended feature is here only if all of its conformance tests pass. The list must be sorted.
const std::vector<std::string> supported_features{"Gateway",
                                                  "GatewayAddressEmpty",
                                                  "GatewayFrontendClientCertificateValidation",
                                                  "GatewayPort8080",
                                                  "GatewayStaticAddresses",
                                                  "HTTPRoute",
                                                  "HTTPRoute303RedirectStatusCode",
                                                  "HTTPRoute307RedirectStatusCode",
                                                  "HTTPRoute308RedirectStatusCode",
                                                  "HTTPRouteBackendProtocolWebSocket",
                                                  "HTTPRouteDestinationPortMatching",
                                                  "HTTPRouteNamedRouteRule",
                                                  "HTTPRoutePortRedirect",
                                                  "HTTPRouteSchemeRedirect",
                                                  "ReferenceGrant"};

/// The further features that the fallback proxy brings.
const std::vector<std::string> proxy_features{"BackendTLSPolicy",
                                              "GatewayHTTPListenerIsolation",
                                              "HTTPRouteBackendRequestHeaderModification",
                                              "HTTPRouteBackendTimeout",
                                              "HTTPRouteCORS",
                                              "HTTPRouteHostRewrite",
                                              "HTTPRouteMethodMatching",
                                              "HTTPRouteParentRefPort",
                                              "HTTPRoutePathRedirect",
                                              "HTTPRoutePathRewrite",
                                              "HTTPRouteQueryParamMatching",
                                              "HTTPRouteRequestTimeout",
                                              "HTTPRouteResponseHeaderModification",
                                              "ListenerSet"};

const std::vector<std::string> network_features{"Gateway", "ReferenceGrant", "TCPRoute",
                                                "UDPRoute"};

std::vector<std::string> features_of(balancer type, bool has_fallback) {
  if (type == balancer::network)
    return network_features;
  std::vector<std::string> all;
  std::ranges::merge(supported_features, has_fallback ? proxy_features : std::vector<std::string>{},
                     std::back_inserter(all));
  return all;
}

/// The release of the Gateway API that Troupe is tested with. It reads those from v1.2 on.
constexpr std::string_view supported_release = "v1.6.";

void assess_version(gateway_class& subject, const selection<resource_definition>& definitions,
                    const rules::observation& seen) {
  std::set<std::string> others;
  for (const auto& each : definitions)
    if (!each->gateway_api_release.starts_with(supported_release))
      others.insert(each->gateway_api_release);
  std::optional<rejection> against;
  if (!others.empty())
    against = {"UnsupportedVersion",
               fmt::format("the cluster has Gateway API CRDs of {}, and Troupe is tested with {}x. "
                           "It serves what it can read of them, and refuses the rest by name",
                           fmt::join(others, ", "), supported_release)};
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
  auto described = *self.subject<gateway_class>();
  assess_version(described, definitions, observe(self, described));
  described.supported_features =
      features_of(options->balancer_for(subject->controller_name),
                  options->fallback && defaults->settings.traffic.wants_fallback());
  co_return co_await save_acceptance(self, described, defaults->message, "InvalidParameters");
}

} // namespace

controller class_controller(const shared<gateway_options>& options) {
  return controller_for<gateway_class>(
      [options](context& self) { return reconcile_class(self, options); });
}

} // namespace troupe
