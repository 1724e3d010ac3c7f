#define CAF_SUITE takeover

#include "actors/rules/observed/name_aliases.hpp"
#include "actors/rules/resolve/intents.hpp"
#include "adapters/takeover/audit.hpp"
#include "adapters/takeover/old_names.hpp"
#include "adapters/takeover/old_settings.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/simulation.hpp"

namespace takeover_suite {

using namespace troupe;
using namespace troupe::takeover;
using namespace troupe::testing;

namespace {

template <class Route>
std::string rule_of(object_key key, std::size_t index, const std::string& rule_name = "") {
  route_id id;
  id.kind = Route::type.name;
  id.key = std::move(key);
  return old_names::rules(id, index, rule_name).front();
}

std::string old_set_of(const object_key& service_key, int port) {
  return old_names::backend_sets(service_key, port).front();
}

/// The Gateway `edge` with one HTTPS listener and the route `cart`, as the old controller leaves
/// them, beside someone else's listener.
existing_setup old_setup() {
  gateway edge;
  edge.meta = named("edge");
  edge.listeners = {https_listener("web")};
  http_route cart;
  cart.meta = named("cart");
  cart.rules.emplace_back();
  service backend;
  backend.meta = named("cart");
  backend.ports = {{"http", 80}};
  service_report report;
  report.ready[80] = pods(2);

  existing_setup found;
  found.subject = share(edge);
  found.routes.push_back(share(cart));
  found.services.push_back(share(backend));
  found.input = serving({simple_route("cart", "cart")}, intent_of("edge", edge.listeners));
  found.supply.services[backend.meta.key] = share(report);
  auto& stored = found.stored = foreign_listener(22);
  stored.certificates["shop-web-rev-7"] = {"shop-web-rev-7", "web\n", secret_text{"key"}};
  auto& listener = stored.listeners["web"] = {"web", 443, "edge-default", "web_policy", "HTTP2"};
  listener.tls = oci::tls_settings{.certificate_name = "shop-web-rev-7",
                                   .cipher_suite = "oci-default-http2-ssl-cipher-suite-v1"};
  stored.policies["web_policy"] = {"web_policy",
                                   {{rule_of<http_route>(cart.meta.key, 0), "cart", "shop-cart-80"},
                                    {"default_catch_all", "any", "edge-default"}}};
  stored.backend_sets["edge-default"] = {"edge-default"};
  stored.backend_sets["shop-cart-80"] = {"shop-cart-80", pods(2)};
  return found;
}

std::string losses_after(const std::function<void(existing_setup&, route_report&)>& change) {
  auto found = old_setup();
  auto report = *found.input.routes.at(0);
  change(found, report);
  found.input.routes = {share(report)};
  std::string all;
  for (const auto& each : losses_in(found, recognise(found)))
    all += each;
  return all;
}

result<config::settings> settings_from(const string_map& variables, bool takes_over = true) {
  config::sources given{.variables = only(variables)};
  if (takes_over)
    given.flags["take-over"] = "true";
  return resolve_with_old_variables(given);
}

} // namespace

// -- Names, as the functions of oke-gateway-api v0.8.0 return them --------------------------------

CAF_TEST(backend sets) {
  CHECK_EQUAL(old_set_of({"default", "web"}, 8080), "default-web-8080");
  CHECK_EQUAL(old_set_of({"production", "checkout-service-v2"}, 8080),
              "production-ch71a14a89ice-v2-8080");
  CHECK_EQUAL(old_set_of({"payments-production-eu", "checkout-service-internal-api-v2"}, 8443),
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

// -- Recognition ----------------------------------------------------------------------------------

CAF_TEST(each old part stands for the one that Troupe would make) {
  const rules::names naming;
  const auto aliases = recognise(old_setup()).aliases;
  CAF_CHECK(aliases.listeners == string_map{{"web", "troupe_http_443"}});
  CAF_CHECK(aliases.policies == string_map{{"web_policy", "troupe_http_443"}});
  CAF_CHECK(aliases.backend_sets
            == string_map{{"edge-default", "troupe_default"}, {"shop-cart-80", set_of("cart")}});
  CHECK_EQUAL(aliases.certificates.at("shop-web-rev-7"),
              rules::certificate_name(naming.certificate_stem({"shop", "web"}, ""), "web"));
  CHECK_EQUAL(aliases.rules.size(), 1U);
  CAF_CHECK(aliases.http2_ports == std::set{443});
}

CAF_TEST(a set that is only called like a Service is left alone) {
  auto found = old_setup();
  found.stored.backend_sets["shop-cart"] = {"shop-cart", pods(1)};
  CAF_CHECK(!recognise(found).aliases.backend_sets.contains("shop-cart"));
}

CAF_TEST(taking over makes no copies and removes only the unused old parts) {
  auto found = old_setup();
  found.stored.certificates["shop-web-rev-6"] = {"shop-web-rev-6", "older", secret_text{"key"}};
  const auto aliases = recognise(found).aliases;
  auto intent = *found.input.intent;
  rules::add_aliases(intent, aliases);
  simulation model{.gateways = {{share(intent), found.input.routes}},
                   .observed = rules::with_our_names(found.stored, aliases),
                   .supply = found.supply};
  std::set<std::string> writes;
  while (const auto next = model.step())
    CAF_REQUIRE(writes.insert(to_string(rules::with_stored_names(next->change, aliases))).second);
  CHECK_EQUAL(strings(writes.begin(), writes.end()),
              strings{"create rule set troupe_http_443", "delete certificate shop-web-rev-6",
                      "update listener web", "update routing policy web_policy"});
  CHECK_EQUAL(model.observed.listeners.at("troupe_http_443").protocol, "HTTP2");
}

CAF_TEST(all but the rules get their old names back on the way out) {
  const auto stored = old_setup().stored;
  const auto aliases = recognise(old_setup()).aliases;
  const auto ours = rules::with_our_names(stored, aliases);
  const auto sent = [&]<class Part>(const Part& part) {
    return std::get<Part>(rules::with_stored_names({oci::write::verb::update, part}, aliases).part);
  };
  CAF_CHECK(sent(ours.listeners.at("troupe_http_443")) == stored.listeners.at("web"));
  CAF_CHECK(sent(ours.listeners.at("legacy")) == stored.listeners.at("legacy"));
  CAF_CHECK(sent(ours.backend_sets.at(set_of("cart"))) == stored.backend_sets.at("shop-cart-80"));
  auto policy = stored.policies.at("web_policy");
  policy.rules.front().name = rules::rule_name({"HTTPRoute", {"shop", "cart"}}, 0);
  CAF_CHECK(sent(ours.policies.at("troupe_http_443")) == policy);
}

// -- Losses ---------------------------------------------------------------------------------------

CAF_TEST(a rule that would go on being served is no loss) {
  CHECK_EQUAL(losses_after([](existing_setup&, route_report&) {}), "");
}

CAF_TEST(a rule that would no longer be served is named with the reason) {
  CHECK_EQUAL(losses_after([](existing_setup&, route_report& route) {
                route.rules.front().backends.reset();
                route.rules.front().why_closed = reason{cause::broken_backend, {"no grant"}};
              }),
              "HTTPRoute shop/cart, rule 0, on listener web: no grant");
  CHECK_CONTAINS(losses_after([](existing_setup& found, route_report&) { found.routes.clear(); }),
                 "no route of this Gateway");
  CHECK_CONTAINS(losses_after([](existing_setup& found, route_report&) {
                   found.limits.conditions_per_policy = 1;
                 }),
                 "limit of 1 conditions");
  CHECK_CONTAINS(
      losses_after([](existing_setup& found, route_report&) { found.limits.backends = 1; }),
      "limit of 1 backends");
  CHECK_CONTAINS(losses_after([](existing_setup& found, route_report& route) {
                   found.input.intent =
                       share(intent_of("edge", {https_listener("web", 443, "a.io")}));
                   route.hostnames = strings{"a.io", "b.io"};
                 }),
                 "its hostname b.io is outside");
}

CAF_TEST(a rule that serves nothing now is no loss) {
  CHECK_EQUAL(losses_after([](existing_setup& found, route_report& route) {
                found.stored.backend_sets.at("shop-cart-80").backends.clear();
                route.rules.front().backends.reset();
              }),
              "");
}

// -- Flags and variables --------------------------------------------------------------------------

CAF_TEST(the old flags of start work on either side of it) {
  CHECK_EQUAL(
      value_of(translate_flags({"-l", "WARN", "start", "--json-logs", "--env=k8s", "--take-over"})),
      strings{"start", "--take-over", "--log-level=WARN", "--log-format=json"});
  CHECK_EQUAL(value_of(translate_flags({"start", "--json-logs=0"})),
              strings{"start", "--log-format=text"});
  const strings other{"plan", "-l", "x", "--noop"};
  CHECK_EQUAL(value_of(translate_flags(other)), other);
}

CAF_TEST(what has no equal fails with the name of its replacement) {
  CHECK_CONTAINS(error_of(translate_flags({"start", "--noop"})).message, "troupe plan --live");
  CHECK_CONTAINS(error_of(translate_flags({"start", "--logs-file", "x"})).message, "--log-format");
  CHECK_CONTAINS(error_of(settings_from({{"APP_OCIAPI_NOOP", "1"}})).message, "troupe plan --live");
  CHECK_CONTAINS(error_of(settings_from({{"APP_FEATURES_RECONCILETCPROUTE", "False"}})).message,
                 "--namespaces");
}

CAF_TEST(the old variables count only in a takeover and give way to ours) {
  string_map variables{{"APP_RECONCILE_DRIFT_INTERVAL", "5m"}, {"APP_JSON_LOGS", "T"}};
  const auto taken = value_of(settings_from(variables));
  CAF_CHECK(taken.drift_interval == 5min && taken.logs_json);
  CAF_CHECK(value_of(settings_from(variables, false)).drift_interval == 60s);
  variables["TROUPE_DRIFT_INTERVAL"] = "2m";
  CAF_CHECK(value_of(settings_from(variables)).drift_interval == 2min);
}

} // namespace takeover_suite
