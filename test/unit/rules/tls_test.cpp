#define CAF_SUITE tls

#include "actors/rules/resolve/lower_to_oci.hpp"
#include "actors/rules/resolve/termination.hpp"
#include "actors/rules/resolve/tls_options.hpp"
#include "actors/rules/status/reasons.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"

namespace tls_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

const std::string oracle = "oci.oraclecloud.com/";
const string_map acknowledged{{oracle + "backend-hostname-validation", "Disabled"}};
const wall_time today{1000h};

object_ref ref_to(const std::string& kind, const std::string& name,
                  const std::string& ns = "shop") {
  return {{"", kind}, {ns, name}};
}

std::string reason_of(const std::optional<rejection>& why) {
  return why.value_or(rejection{}).reason;
}

/// A listener for `*.io` with the Secret `web`, a ConfigMap `ca`, and a Service `cart`.
struct site {
  site() {
    parent.meta = named("edge");
    put({"shop", "web"}, keys_named("web", {"a.io", "*.x.io"}));
    config_map bundle;
    bundle.authorities = {"ca", ""};
    found.config_maps[{"shop", "ca"}] = share(bundle);
    service cart;
    cart.meta = named("cart");
    cart.ports = {{"web", 80}, {"admin", 81}};
    found.services[cart.meta.key] = share(cart);
  }

  void put(const object_key& key, const key_pair& keys) {
    secret made;
    made.keys = keys;
    found.secrets[key] = share(made);
  }

  rules::resolved_termination ended() const {
    return rules::resolve_termination(secure, parent, found, today);
  }

  static backend_tls_policy policy(const std::string& name, const std::string& section = "",
                                   int second = 0) {
    backend_tls_policy made;
    made.meta = named(name, second);
    made.targets = {{{"shop", "cart"}, section}};
    made.authorities = {ref_to("ConfigMap", "ca")};
    made.options = acknowledged;
    return made;
  }

  /// The reasons of Accepted and of ResolvedRefs.
  std::string told(const backend_tls_policy& subject,
                   const rules::tls_policies& rivals = {}) const {
    rules::policy_context around{found};
    around.rivals.assign(rivals.begin(), rivals.end());
    around.gateways[parent.meta.key] = "ours";
    const auto conditions =
        rules::status_of(subject, rules::resolve(subject, found), around, is_our_entry, {})
            .at(0)
            .conditions;
    return conditions.at(0).reason + " " + conditions.at(1).reason;
  }

  /// One rule, to these ports of `cart`.
  rules::lowered_route route_under(const backend_tls_policy& subject,
                                   const std::vector<int>& ports) {
    http_route made;
    made.meta = named("cart");
    auto& rule = made.rules.emplace_back();
    for (const int port : ports)
      rule.backends.push_back({ref_to("Service", "cart"), port, port});
    const auto trust = rules::resolve(subject, found).trust;
    return rules::lower_to_oci(rules::resolve(
        made, found, {{share(subject)}, {{subject.meta.key, trust ? share(*trust) : nullptr}}}));
  }

  gateway parent;
  listener secure = https_listener("web", 443, "*.io");
  rules::referents found;
};

} // namespace

CAF_TEST(a wrong option is named and those of others are ignored) {
  for (const auto& [key, value] : string_map{{oracle + "certificate-ocid", "mine"},
                                             {oracle + "tls-protocols", "TLSv1.2,SSLv3"},
                                             {oracle + "verify-depth", "3"},
                                             {"oke-gateway-api.jenyay.io/protocol", "h2"},
                                             {"oke-gateway-api.jenyay.io/typo", "x"}})
    CHECK_CONTAINS(error_of(rules::read_listener_options({{key, value}})).message, key);
  CAF_CHECK(value_of(rules::read_listener_options({{"example.com/x", "y"}})) == termination{});
  for (const auto* depth : {"0", "11", "3x", "99999999999999999999"}) {
    auto options = acknowledged;
    options[oracle + "verify-depth"] = depth;
    CHECK_CONTAINS(error_of(rules::read_policy_options(options)).message, "verify-depth");
  }
}

CAF_TEST(a suite that Troupe does not know is left for OCI to judge) {
  const std::map<std::string, std::set<std::string>> cases{
      {"oci-tls-12-13-ssl-cipher-suite-v3", {"TLSv1.2", "TLSv1.3"}},
      {"oci-fips-tls-12-ssl-cipher-suite-v3", {"TLSv1.2"}},
      {"oci-fips-tls-13-ssl-cipher-suite-v3", {"TLSv1.3"}}};
  for (const auto& [suite, versions] : cases)
    CAF_CHECK(value_of(rules::read_listener_options({{rules::cipher_suite_option, suite}})).versions
              == versions);
  CAF_CHECK(rules::read_listener_options(
      {{rules::cipher_suite_option, "oci-of-next-year"}, {rules::versions_option, "TLSv1.3"}}));
}

CAF_TEST(a cipher suite implies its versions and must suit those that are given) {
  string_map options{{rules::cipher_suite_option, "oci-default-http2-tls-13-ssl-cipher-suite-v1"}};
  CAF_CHECK(value_of(rules::read_listener_options(options)).versions
            == std::set<std::string>{"TLSv1.3"});
  options[rules::versions_option] = "TLSv1.3, TLSv1.2";
  CHECK_CONTAINS(error_of(rules::read_listener_options(options)).message, "no cipher for TLSv1.2");
  const auto standard = value_of(rules::read_policy_options(acknowledged));
  CAF_CHECK(standard.versions == std::set<std::string>{"TLSv1.2", "TLSv1.3"});
  CHECK_EQUAL(standard.cipher_suite, "oci-default-http2-tls-12-13-ssl-cipher-suite-v1");
  CHECK_EQUAL(standard.verify_depth, 3);
}

CAF_TEST_FIXTURE_SCOPE(sites, site)

CAF_TEST(a further certificate serves the names that the listener covers and earlier ones lack) {
  put({"shop", "more"}, keys_named("more", {"a.io", "b.io", "c.x.io", "d.c.x.io", "e.net"}));
  put({"shop", "idle"}, keys_named("idle", {"b.io"}));
  secure.tls.certificates.insert(secure.tls.certificates.end(),
                                 {ref_to("Secret", "more"), ref_to("Secret", "idle")});
  const auto resolved = ended();
  strings served;
  for (const auto& each : resolved.tls_termination.value().certificates)
    served.push_back(each.hostname + " " + each.keys.value().chain);
  CHECK_EQUAL(served, strings{"*.io web", "b.io more", "d.c.x.io more"});
  CHECK_CONTAINS(resolved.remark, "Secret shop/idle is not used");
}

CAF_TEST(a Secret of no use is reported and leaves room for what OCI holds) {
  const auto rejection_message = [&] {
    const auto resolved = ended();
    CAF_CHECK(!resolved.tls_termination.value().certificates.at(0).keys);
    CHECK_EQUAL(reason_of(resolved.broken_reference), "InvalidCertificateRef");
    return resolved.broken_reference.value().message;
  };
  put({"shop", "web"}, {.expires_at = today});
  CHECK_CONTAINS(rejection_message(), "expired");
  put({"shop", "web"}, {.expires_at = today + 1s, .is_ecdsa = true});
  CAF_CHECK(!ended().broken_reference);
  secure.tls.options[rules::cipher_suite_option] = "oci-default-ssl-cipher-suite-v1";
  CHECK_CONTAINS(rejection_message(), "ECDSA");
  found.secrets.clear();
  CHECK_CONTAINS(rejection_message(), "does not exist");
}

CAF_TEST(a Secret in another namespace needs a grant for the kind that names it) {
  put({"bank", "web"}, keys_named("bank"));
  secure.tls.certificates = {ref_to("Secret", "web", "bank")};
  CHECK_EQUAL(reason_of(ended().broken_reference), "RefNotPermitted");
  CAF_CHECK(!ended().tls_termination);
  reference_grant grant;
  grant.meta.key = {"bank", "grant"};
  grant.from = {{{std::string{gateway_group}, "Gateway"}, "shop"}};
  grant.to = {{{"", "Secret"}}};
  found.grants = {share(grant)};
  CHECK_EQUAL(ended().tls_termination.value().certificates.at(0).keys.value().chain, "bank");
  secure.set = {"shop", "set"};
  CHECK_EQUAL(reason_of(ended().broken_reference), "RefNotPermitted");
}

CAF_TEST(clients are checked as the port says and never let in for want of an authority) {
  parent.default_validation = {{ref_to("ConfigMap", "ca")}};
  CHECK_EQUAL(ended().tls_termination.value().client_authorities, "ca");
  parent.validation_by_port[443] = {};
  CHECK_EQUAL(ended().tls_termination.value().client_authorities, "");
  parent.validation_by_port[443] = {{ref_to("ConfigMap", "absent")}};
  CHECK_EQUAL(reason_of(ended().rejected), "NoValidCACertificate");
  CAF_CHECK(!ended().tls_termination);
  parent.validation_by_port[443] = {parent.default_validation.authorities, true};
  CHECK_CONTAINS(ended().rejected.value().message, "AllowInsecureFallback");
}

CAF_TEST(a certificate by OCID goes with neither Secrets nor client validation) {
  secure.tls.options[rules::certificate_option] = "ocid1.certificate.a";
  CHECK_CONTAINS(ended().rejected.value().message, "certificateRefs");
  secure.tls.certificates.clear();
  CHECK_EQUAL(ended().tls_termination.value().certificates.at(0).id, "ocid1.certificate.a");
  parent.default_validation = {{ref_to("ConfigMap", "ca")}};
  CHECK_CONTAINS(ended().rejected.value().message, "spec.tls.frontend");
}

CAF_TEST(the policy for a port beats the one for its Service and then the oldest wins) {
  const rules::tls_policies all{share(policy("young", "", 2)), share(policy("old", "", 1)),
                                share(policy("port", "web", 3))};
  const auto& cart = *found.services.at({"shop", "cart"});
  CHECK_EQUAL(rules::governance_of(cart, cart.ports[0], all).policy->meta.key.name, "port");
  CHECK_EQUAL(rules::governance_of(cart, cart.ports[1], all).policy->meta.key.name, "old");
  CHECK_EQUAL(told(*all[0], all), "Conflicted ResolvedRefs");
  CHECK_EQUAL(told(*all[1], all), "Accepted ResolvedRefs");
  CHECK_EQUAL(told(*all[2], all), "Accepted ResolvedRefs");
}

CAF_TEST(an invalid policy says why and closes the rule) {
  std::vector all(5, policy("bad"));
  all[0].options.clear();
  all[1].unsupported_fields = {"spec.validation.subjectAltNames"};
  all[2].authorities = {ref_to("ConfigMap", "absent")};
  all[3].authorities = {ref_to("Pod", "ca")};
  all[4].targets[0].section_name = "typo";
  strings reasons;
  for (const auto& each : all) {
    reasons.push_back(told(each));
    const auto resolved = route_under(each, {80});
    CAF_CHECK(!resolved.rules.at(0).backends);
    CHECK_EQUAL(reason_of(resolved.broken_reference), "InvalidBackendTLSPolicy");
  }
  CHECK_EQUAL(reasons, strings{"Invalid ResolvedRefs", "Invalid ResolvedRefs",
                               "NoValidCACertificate InvalidCACertificateRef",
                               "NoValidCACertificate InvalidKind", "TargetNotFound ResolvedRefs"});
}

CAF_TEST(a backend that needs TLS is left out of a set in the clear) {
  const auto resolved = route_under(policy("port", "web"), {80, 81});
  const auto& group = resolved.rules.at(0).backends.value();
  CAF_CHECK(!group.tls && group.members.at(0).is_left_out && !group.members.at(1).is_left_out);
  CHECK_CONTAINS(rules::describe(resolved.lost_traffic), "49.7%");
  CHECK_EQUAL(route_under(policy("all"), {80, 81}).rules.at(0).backends.value().tls->authorities,
              "ca");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace tls_suite
