#define CAF_SUITE kubernetes_client

#include "adapters/kubernetes/api_client.hpp"
#include "messages/kinds/backend_tls_policy.hpp"
#include "messages/kinds/config_map.hpp"
#include "messages/kinds/gateway.hpp"
#include "messages/kinds/gateway_class.hpp"
#include "messages/kinds/routes.hpp"
#include "messages/kinds/service.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/loopback.hpp"

namespace kubernetes_client_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

const std::string empty_list = R"({"metadata":{"resourceVersion":"9"},"items":[]})";
const std::string stored = R"({"metadata":{"name":"a","resourceVersion":"8"}})";

std::string event(const std::string& type, const std::string& subject = stored) {
  return R"({"type":")" + type + R"(","object":)" + subject + "}\n";
}

struct rig : client_rig {
  loopback_server server;
  std::shared_ptr<cluster> api;

  explicit rig(std::vector<answer> script, kubernetes::access how = {})
      : server(std::move(script)) {
    auto codecs = kubernetes::core_codecs();
    std::ranges::copy(kubernetes::gateway_codecs(), std::back_inserter(codecs));
    how.server = value_of(http::url::parse(server.url()));
    // Loading the system's authorities would take most of each test's time.
    how.tls.trusted_certificates = self_signed().certificate;
    api = value_of(kubernetes::make_client(loop, how, {codecs, "replica-0"}));
  }
  ~rig() { loop.stop(); }

  result<object_page> list(const scope& where = {&service::type}, const page_request& page = {}) {
    return wait_for(api->list(where, page));
  }

  result<std::shared_ptr<watch_stream>> watch(duration patience = 30s) {
    return wait_for(api->watch({&service::type}, {"5", 300s, patience}));
  }

  received request(std::size_t index) const { return server.requests().at(index); }
};

kubernetes::access plugin_running(const std::string& script, const std::string& argument = "") {
  return {.plugin = {{{{"sh", "-c", script, "plugin", argument}, {{"TOKEN", "minted"}}},
                      "client.authentication.k8s.io/v1beta1"}}};
}

} // namespace

CAF_TEST(a list has the path of its kind and never asks for a cached answer) {
  rig test{std::vector(4, respond(200, empty_list))};
  CHECK_EQUAL(value_of(test.list()).resource_version, "9");
  value_of(test.list({&http_route::type, "shop"}, {500, "a+b="}));
  value_of(test.list({&gateway_class::type, "shop", "oci"}));
  value_of(test.list({&config_map::type}));
  CHECK_EQUAL(
      test.server.request_lines(),
      strings{
          "GET /api/v1/services",
          ("GET /apis/gateway.networking.k8s.io/v1/namespaces/shop/httproutes"
           "?limit=500&continue=a%2Bb%3D"),
          "GET /apis/gateway.networking.k8s.io/v1/gatewayclasses?fieldSelector=metadata.name%3Doci",
          "GET /api/v1/configmaps"});
  CHECK_CONTAINS(test.request(3).headers.at("accept"), "as=PartialObjectMetadataList");
}

CAF_TEST(an unreadable object does not spoil its page) {
  rig test{{respond(200, R"({"metadata":{"resourceVersion":"9","continue":"more"},"items":[
      {"metadata":{"name":"bad"},"spec":{"ports":7}},{"metadata":{"name":"good"}}]})")}};
  const auto page = value_of(test.list());
  CHECK_EQUAL(page.continue_token, "more");
  CHECK_EQUAL(page.objects.at(0)->unreadable, "ports is not an array");
  CHECK_EQUAL(page.objects.at(1)->unreadable, "");
}

CAF_TEST(no error and no other document passes for an empty list) {
  const struct {
    answer given;
    fault want;
    const char* message;
  } cases[] = {
      {respond(200, "{}"), fault::unavailable, "not a Kubernetes list"},
      {respond(200, "<html>"), fault::unavailable, "invalid JSON"},
      {respond(403, R"({"message":"no","reason":"Forbidden"})"), fault::denied, "Forbidden: no"},
      {respond(404, "404 page not found"), fault::not_found, "404"},
      {respond(410), fault::expired, "410"},
      {respond(429), fault::throttled, "429"},
      {respond(502, "<html>"), fault::unavailable, "502"},
  };
  for (const auto& [given, want, message] : cases) {
    const auto why = error_of(rig{{given}}.list());
    CAF_CHECK(why.kind == want);
    CHECK_CONTAINS(to_string(why), message);
  }
}

CAF_TEST(a kind is missing only if its CRD is proven absent) {
  const std::string one_crd = R"({"metadata":{"resourceVersion":"9"},"items":[)" + stored + "]}";
  const auto failure_given = [](const answer& about_crd) {
    return error_of(rig{{respond(404), about_crd}}.list({&http_route::type}));
  };
  CHECK_EQUAL(failure_given(respond(200, empty_list)).code, missing_crd);
  for (const auto& about_crd : {respond(200, one_crd), respond(404), respond(403)})
    CAF_CHECK_NOT_EQUAL(failure_given(about_crd).code, missing_crd);
}

CAF_TEST(a kind is used under the older version that the cluster serves) {
  rig test{{respond(404), respond(200, empty_list), respond(200, stored)}};
  value_of(test.list({&backend_tls_policy::type}));
  value_of(test.wait_for(test.api->get(backend_tls_policy::type, {"shop", "a"})));
  const std::string group = "GET /apis/gateway.networking.k8s.io/";
  CHECK_EQUAL(test.server.request_lines(),
              strings{group + "v1/backendtlspolicies", group + "v1alpha3/backendtlspolicies",
                      group + "v1alpha3/namespaces/shop/backendtlspolicies/a"});
}

CAF_TEST(no other document passes for an object) {
  rig test{{respond(200, R"({"kind":"Status","metadata":{}})")}};
  CAF_CHECK(test.wait_for(test.api->get(config_map::type, {"shop", "a"}))
                .failed_with(fault::unavailable));
}

CAF_TEST(a request that is told to wait is repeated up to ten times) {
  const std::string wait = "Retry-After: 0\r\n";
  CAF_CHECK(rig{{respond(429, "", wait), respond(503, "", wait), respond(200, empty_list)}}.list());
  rig test{std::vector(20, respond(429, "", wait))};
  CAF_CHECK(test.list().failed_with(fault::throttled));
  CHECK_EQUAL(test.server.requests().size(), 11U);
}

CAF_TEST(a watch event may span chunks) {
  const auto second = event("DELETED");
  rig test{{{.bytes = chunked_head + chunk(event("ADDED") + second.substr(0, 20)),
             .held_back = chunk(second.substr(20) + event("BOOKMARK")) + chunk("")}}};
  const auto stream = value_of(test.watch());
  CHECK_EQUAL(test.request(0).line, "GET /api/v1/services?watch=true&allowWatchBookmarks=true"
                                    "&resourceVersion=5&timeoutSeconds=300");
  CHECK_EQUAL(value_of(test.wait_for(stream->next())).size(), 1U);
  test.server.proceed();
  const auto rest = value_of(test.wait_for(stream->next()));
  CAF_CHECK(rest.at(0).what == watch_event::type::deleted);
  CHECK_EQUAL(rest.at(0).subject->meta.key.name, "a");
  CAF_CHECK(rest.at(1).what == watch_event::type::bookmark);
  CAF_CHECK(value_of(test.wait_for(stream->next())).empty());
}

CAF_TEST(a watch fails only after the events ahead of the fault) {
  const struct {
    std::string tail;
    fault want;
  } cases[] = {
      {chunk(event("ERROR", R"({"kind":"Status","code":410})") + event("ADDED")), fault::expired},
      {chunk("not JSON\n"), fault::unavailable},
      {chunk(event("RENAMED")), fault::unavailable},
      {chunk(R"({"type":"ADD)"), fault::unavailable},
  };
  for (const auto& [tail, want] : cases) {
    auto bytes = chunked_head + chunk(event("MODIFIED"));
    rig test{{{bytes.append(tail), true}}};
    const auto stream = value_of(test.watch());
    CHECK_EQUAL(value_of(test.wait_for(stream->next())).size(), 1U);
    CAF_CHECK(test.wait_for(stream->next()).failed_with(want));
  }
  CAF_CHECK(rig{{respond(410)}}.watch().failed_with(fault::expired));
}

CAF_TEST(a silent watch times out) {
  rig test{{{chunked_head}}};
  const auto stream = value_of(test.watch(1s));
  CAF_CHECK(test.wait_for(stream->next()).failed_with(fault::timed_out));
}

CAF_TEST(dropping a watch ends its read and its connection) {
  rig test{{{chunked_head}}};
  auto stream = value_of(test.watch());
  auto reading = stream->next();
  stream.reset();
  CAF_CHECK(test.wait_for(reading).failed_with(fault::unavailable));
  test.server.await_all_closed();
}

CAF_TEST(a 401 reads the token file again and is repeated once) {
  const scratch_folder files;
  rig test{{respond(200, empty_list), respond(401), respond(200, empty_list), respond(401),
            respond(401)},
           {.token_file = files.write("token", "old\n")}};
  value_of(test.list());
  files.write("token", "new\r\n");
  value_of(test.list());
  CHECK_EQUAL(test.request(1).headers.at("authorization"), "Bearer old");
  CHECK_EQUAL(test.request(2).headers.at("authorization"), "Bearer new");
  CAF_CHECK(test.list().failed_with(fault::denied));
}

CAF_TEST(an exec plugin runs again only when its token has expired) {
  const auto runs_for = [](const std::string& expiry) {
    const scratch_folder files;
    const auto log = files.write("runs", "");
    rig test{std::vector(2, respond(200, empty_list)),
             plugin_running(R"(echo "$KUBERNETES_EXEC_INFO" >>"$1"
                 printf '{"status":{"token":"%s","expirationTimestamp":"%s"}}' "$TOKEN" )"
                                + expiry,
                            log)};
    value_of(test.list());
    value_of(test.list());
    CHECK_EQUAL(test.request(1).headers.at("authorization"), "Bearer minted");
    return split(value_of(read_file(log)), "\n");
  };
  CHECK_EQUAL(runs_for("2999-01-01T00:00:00.5Z"),
              strings{R"({"apiVersion":"client.authentication.k8s.io/v1beta1",)"
                      R"("kind":"ExecCredential","spec":{"interactive":false}})"});
  CHECK_EQUAL(runs_for("2001-01-01T00:00:00+02:00").size(), 2U);
}

CAF_TEST(a failing exec plugin sends nothing and its output is not quoted) {
  for (const auto* script : {"echo secret; exit 1", "echo secret", "echo '{\"status\":{}}'"}) {
    rig test{{}, plugin_running(script)};
    const auto why = error_of(test.list());
    CHECK_CONTAINS(why.message, "exec plugin");
    CHECK_LACKS(why.message, "secret");
    CHECK_EQUAL(test.server.connections(), 0U);
  }
}

CAF_TEST(a patch holds one part and the resource version) {
  rig test{{respond(200, stored), respond(409)}};
  gateway subject;
  subject.meta = {.key = {"shop", "a"}, .resource_version = "7", .finalizers = {"a.io/f"}};
  const auto save = [&](object_part part) {
    return test.wait_for(test.api->save(gateway::type, share(subject), part, test.permit()));
  };
  CHECK_EQUAL(value_of(save(object_part::status))->meta.resource_version, "8");
  CAF_CHECK(save(object_part::metadata).failed_with(fault::conflict));
  test.fence->resign();
  CAF_CHECK(save(object_part::status).failed_with(fault::not_leader));

  const std::string line = "PATCH /apis/gateway.networking.k8s.io/v1/namespaces/shop/gateways/a";
  CHECK_EQUAL(test.server.request_lines(), strings{line + "/status", line});
  CHECK_EQUAL(test.request(0).headers.at("content-type"), "application/merge-patch+json");
  CHECK_EQUAL(test.request(0).body, R"({"status":{"addresses":[],"conditions":[],"listeners":[],)"
                                    R"("attachedListenerSets":0},)"
                                    R"("metadata":{"resourceVersion":"7"}})");
  CHECK_EQUAL(test.request(1).body,
              R"({"metadata":{"resourceVersion":"7","finalizers":["a.io/f"],)"
              R"("annotations":{"oke-gateway-api.jenyay.io/load-balancer":null}}})");
}

CAF_TEST(a Lease is created and then replaced at its version) {
  rig test{{respond(201, stored), respond(200, stored)}};
  lease record;
  record.meta.key = {"system", "troupe"};
  for (const auto* version : {"", "8"}) {
    record.meta.resource_version = version;
    value_of(test.wait_for(test.api->save_lease(record)));
  }
  const std::string path = " /apis/coordination.k8s.io/v1/namespaces/system/leases";
  CHECK_EQUAL(test.server.request_lines(), strings{"POST" + path, "PUT" + path + "/troupe"});
  CHECK_CONTAINS(test.request(1).body, R"("resourceVersion":"8")");
}

CAF_TEST(a repeated Event raises a count until the server forgets it) {
  rig test{{respond(201), respond(200), respond(404), respond(201), respond(201)}};
  for (const auto* message : {"same", "same", "same", "other"})
    value_of(test.wait_for(test.api->announce(gateway_class::type, {{"", "oci"}, "uid"},
                                              {true, "Broken", message}, test.permit())));
  const std::string create = "POST /api/v1/namespaces/default/events";
  CHECK_EQUAL(test.request(0).line, create);
  CHECK_CONTAINS(test.request(0).body, R"("type":"Warning","reason":"Broken")");
  CHECK_CONTAINS(test.request(1).line, "PATCH /api/v1/namespaces/default/events/oci.");
  CHECK_CONTAINS(test.request(1).body, R"("count":2)");
  CHECK_EQUAL(test.request(3).line, create);
  CHECK_EQUAL(test.request(4).line, create);
}

} // namespace kubernetes_client_suite
