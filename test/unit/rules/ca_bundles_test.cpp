#define CAF_SUITE ca_bundles

#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/relay.hpp"

namespace ca_bundles_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using name_set = std::set<std::string>;

const std::string their_bundle = "ocid1.cabundle.theirs";

std::string in_service(const std::string& pem) {
  return oci::name_in_service(rules::names{}.authority_bundle(pem));
}

struct secured_site : simulation {
  void trust_their_bundle_too() {
    auto rule = rule_to("cart", {});
    rule.backends.value().tls =
        share(backend_trust{"own ca", {.verify_depth = 3, .authority_ids = {their_bundle}}});
    gateways = {serving({report_of("cart", {rule})})};
    ready["cart"] = pods(1);
  }

  void use_service_certificate() {
    auto intent = intent_of("edge", {https_listener("tls")});
    intent.terminations.at({443}).certificates = {{.id = "ocid1.certificate.shop"}};
    gateways = {serving({}, intent)};
    install_proxy(*this);
  }

  oci::tls_settings tls_of(const std::string& set) const {
    return observed.backend_sets.at(set).tls.value();
  }

  const std::string cart = rules::names{}.backend_set(port_of("cart"), true);
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(ca_bundles_tests, secured_site)

CAF_TEST(a set that trusts bundles in the service has its own authorities there too) {
  trust_their_bundle_too();
  settle();
  CAF_CHECK((tls_of(cart).authority_ids == name_set{their_bundle, in_service("own ca")}));
  CHECK_EQUAL(keys_of(observed.certificates), strings{in_service("own ca")});
  gateways = {};
  settle();
  CAF_CHECK(observed.certificates.empty());
}

CAF_TEST(if Troupe may not store a bundle there the set trusts only the others and status says so) {
  trust_their_bundle_too();
  supply.refused.by_target["certificate " + in_service("own ca")] = {"not authorized", 1};
  settle();
  CAF_CHECK(tls_of(cart).authority_ids == name_set{their_bundle});
  CHECK_CONTAINS(outcome_of(*this, "cart").detail, "not its caCertificateRefs: not authorized");
}

CAF_TEST(behind a service certificate a refusal moves the bundle of the proxy for good) {
  use_service_certificate();
  settle();
  CAF_CHECK(tls_of("troupe_default").authority_ids.empty());
  supply.refused.by_target["listener troupe_http_443"] = {"no mix", 1};
  settle();
  supply.refused = {};
  CHECK_EQUAL(settle(), strings{});
  CHECK_EQUAL(keys_of(observed.certificates), strings{in_service("proxy ca")});

  supply.proxy->authority = "new ca";
  supply.proxy->is_changing_certificate = true;
  settle();
  CAF_CHECK((tls_of("troupe_default").authority_ids
             == name_set{in_service("proxy ca"), in_service("new ca")}));
  supply.proxy->is_changing_certificate = false;
  settle();
  CHECK_EQUAL(keys_of(observed.certificates), strings{in_service("new ca")});
}

CAF_TEST(a set that OCI does not let move keeps the bundle that it has) {
  use_service_certificate();
  settle();
  supply.refused.by_target["backend set troupe_default"] = {"not authorized", 1};
  CHECK_EQUAL(settle(), strings{});
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace ca_bundles_suite
