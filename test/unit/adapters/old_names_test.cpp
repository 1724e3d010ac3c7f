#define CAF_SUITE old_names
#include "test/unit/support/checks.hpp"

// Each expectation is what the naming functions of oke-gateway-api v0.8.0 return.

#include "adapters/takeover/old_names.hpp"

using namespace troupe;
using namespace troupe::takeover;

namespace {

template <class Route>
std::string rule_of(object_key key, std::size_t index, const std::string& rule_name = "") {
  route_id id;
  id.kind = Route::type.name;
  id.key = std::move(key);
  return old_names::rules(id, index, rule_name).front();
}

std::string set_of(const object_key& service_key, int port) {
  return old_names::backend_sets(service_key, port).front();
}

} // namespace

CAF_TEST(backend sets) {
  CHECK_EQUAL(set_of({"default", "web"}, 8080), "default-web-8080");
  CHECK_EQUAL(set_of({"production", "checkout-service-v2"}, 8080),
              "production-ch71a14a89ice-v2-8080");
  CHECK_EQUAL(set_of({"payments-production-eu", "checkout-service-internal-api-v2"}, 8443),
              "payments-pro26da9964-api-v2-8443");
}

CAF_TEST(routing policies) {
  CHECK_EQUAL(old_names::policies("http").front(), "http_policy");
  CHECK_EQUAL(old_names::policies("https-api").front(), "p_1f5762795222d9fc_https_api_pol");
  CHECK_EQUAL(old_names::policies("8080").front(), "p_6c237681e7092160_8080_policy");
}

CAF_TEST(routing rules) {
  CHECK_EQUAL(rule_of<http_route>({"default", "web"}, 0), "p0000_3027d5b9_default_web");
  CHECK_EQUAL(rule_of<http_route>({"shop", "my-route"}, 1, "api"),
              "p0001_7a24cc36_shop_my_route_api");
  CHECK_EQUAL(rule_of<grpc_route>({"default", "echo"}, 0), "p0000_f487d207_grpc_default_echo");
  CHECK_EQUAL(rule_of<http_route>({"payments-production", "checkout-service-internal-api"}, 2),
              "p0002_7bb219163a12c2internal_api");
}
