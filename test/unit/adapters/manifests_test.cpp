#define CAF_SUITE manifests

#include "adapters/json/reader.hpp"
#include "adapters/manifests/manifests.hpp"
#include "messages/kinds/secret.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/fixtures.hpp"

namespace manifests_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

const std::string route_type = "apiVersion: gateway.networking.k8s.io/v1\nkind: HTTPRoute\n";
const std::string cart = route_type + "metadata: {name: cart, namespace: shop}\n";

std::string namespace_called(const std::string& name) {
  return "{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}\n";
}

std::string with_header(const std::string& value) {
  return cart + "spec:\n  rules:\n  - matches:\n    - headers:\n      - name: a\n        value: "
         + value + "\n";
}

std::string with_port(const std::string& port) {
  return cart + "spec:\n  rules:\n  - backendRefs:\n    - name: a\n      port: " + port + "\n";
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0)
    all += text;
  return all;
}

/// Reads `text` as the file `in.yaml`.
result<manifests::reading> read_text(const std::string& text) {
  const scratch_folder files;
  files.write("in.yaml", text);
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(files.path());
  auto found = manifests::read({{"in.yaml"}});
  std::filesystem::current_path(before);
  return found;
}

std::string problem_with(const std::string& text) {
  const auto found = read_text(text);
  return found ? "none" : found.error().message;
}

std::string json_of(const std::string& text) {
  const auto found = read_text(text);
  if (!found)
    return found.error().message;
  return found->objects.size() == 1 ? found->objects[0].json : "not one object";
}

strings names_in(const manifests::reading& found) {
  strings names;
  for (const auto& each : found.objects)
    names.push_back(to_string(each.key));
  return names;
}

} // namespace

CAF_TEST(an object has its type and origin and a namespace if its kind takes one) {
  const auto found = value_of(
      read_text("# routes\n" + route_type + "metadata: {name: a, labels: null}\nspec: {}\n---\n"
                + "{apiVersion: v1, kind: Namespace, metadata: {name: shop, namespace: stray}}"));
  CAF_REQUIRE_EQUAL(names_in(found), (strings{"default/a", "shop"}));
  CHECK_EQUAL(found.objects[0].group, "gateway.networking.k8s.io");
  CHECK_EQUAL(found.objects[0].kind, "HTTPRoute");
  CHECK_EQUAL(found.objects[0].origin, "in.yaml:2");
  CHECK_CONTAINS(found.objects[0].json, R"("metadata":{"name":"a","namespace":"default"},)");
  CHECK_EQUAL(found.objects[1].group, "");
  CHECK_CONTAINS(found.objects[1].json,
                 R"({"name":"shop","labels":{"kubernetes.io/metadata.name":"shop"}})");
  CHECK_CONTAINS(error_of(manifests::read({.default_namespace = "Shop"})).message,
                 "the default namespace must be lower-case");
}

CAF_TEST(every form of one object reads the same) {
  const std::string json = R"({"apiVersion":"v1","kind":"ConfigMap",)"
                           R"("metadata":{"name":"a","namespace":"b"},"data":{"k":"😀/"}})";
  const std::string head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: b}\n";
  const auto yaml = head + "data:\n  k: 😀/\n";
  const std::u16string wide = u"\ufeffapiVersion: v1\r\nkind: ConfigMap\r\n"
                              u"metadata: {name: a, namespace: b}\r\ndata: {k: 😀/}\r\n";
  std::string little_endian;
  std::string big_endian;
  for (const auto unit : wide) {
    little_endian += {static_cast<char>(unit), static_cast<char>(unit >> 8U)};
    big_endian += {static_cast<char>(unit >> 8U), static_cast<char>(unit)};
  }
  const std::string other = R"({"apiVersion":"apps/v1","kind":"Deployment","spec":[1.5]})";
  const std::string with_tabs =
      "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"ConfigMap\",\n\t\"metadata\": {\"name\": "
      "\"a\", \"namespace\": \"b\"},\n\t\"data\": {\"k\": \"\\ud83d\\ude00\\/\"}\n}\n";
  const strings forms{
      json,
      yaml,
      little_endian,
      big_endian,
      "\ufeff" + json,
      "\ufeff" + other + "\n---\n\ufeff" + yaml,
      other + other + "\n" + json,
      "---\n# Source: chart/empty.yaml\n---\n\n---\nnull\n--- # one\n" + yaml + "...\n---\n",
      "# caf\xe9\n" + yaml,
      head + "data: {<<: [{k: 😀/}, {k: no}], gone: ~}\nstatus:\n",
      with_tabs,
      "{apiVersion: v1, kind: List, items: [" + other + ", " + json + "]}",
      "{apiVersion: v1, kind: List, base: &base " + json + ", items: [{<<: *base}]}",
  };
  for (const auto& form : forms)
    CHECK_EQUAL(json_of(form), json);
}

CAF_TEST(the items of a typed list take its type) {
  const auto found = value_of(read_text(
      "apiVersion: v1\nkind: NamespaceList\nitems:\n- metadata: {name: a}\n- metadata: {name: b}"));
  CHECK_EQUAL(names_in(found), strings{"a", "b"});
  CHECK_EQUAL(found.objects.at(1).kind, "Namespace");
  CHECK_EQUAL(found.objects.at(1).origin, "in.yaml:5");
}

CAF_TEST(a list is read or refused and never skipped) {
  const auto list = [](const std::string& type, const std::string& item) {
    return "{apiVersion: " + type + ", items: [" + item + "]}";
  };
  const auto item = namespace_called("a");
  const std::string bare = "{metadata: {name: a}}";
  for (const std::string kind : {"list", "LIST", "Lists", "Lsit", "Namespacelist", "Bundle"})
    CHECK_CONTAINS(problem_with(list("v1, kind: " + kind, item)),
                   "for an object with items, not \"" + kind + '"');
  CHECK_CONTAINS(problem_with(list("v1, kind: Namespaces", bare)), "not \"Namespaces\"");
  CHECK_CONTAINS(problem_with(list("v1, kind: NameSpaceList", bare)), "did you mean Namespace?");
  CHECK_CONTAINS(problem_with(list("v1, kind: list", "")), "did you mean List?");
  CHECK_CONTAINS(problem_with("{apiVersion: v1, kind: List, Items: [" + item + "]}"),
                 "items is required");
  CHECK_CONTAINS(json_of(list("config.kubernetes.io/v1, kind: ResourceList", item)), "Namespace");
  for (const auto& text : strings{list("apps/v1, kind: DeploymentList", bare),
                                  list("example.com/v1, kind: AllowList", "10.0.0.1, {cidr: a}"),
                                  "{apiVersion: v1, kind: List, items: null}"})
    CHECK_EQUAL(problem_with(text), "none");
  CHECK_CONTAINS(
      join(value_of(read_text("apiVersion: v1\nkind: List\nitems: []\nitems: []")).notes, ""),
      "items replaces the one at line 3");
}

CAF_TEST(scalars are typed as by kubectl) {
  for (const auto* port :
       {"80", "0x50", "0120", "0o120", "0b1010000", "+8_0", "80.0", "8e1", "080", "!!int '80'"})
    CHECK_CONTAINS(json_of(with_port(port)), R"("port":80})");
  for (const std::string word : {"1.2.3", "2025-01-31", "1:30", "0x", "-inf", "yEs", "1e", "+"})
    CHECK_CONTAINS(json_of(with_header(word)), R"("value":")" + word + '"');
  for (const auto* quoted : {"'2'", "\"2\"", "!!str 2", "|-\n          2"})
    CHECK_CONTAINS(json_of(with_header(quoted)), R"("value":"2")");
  for (const std::string word : {"yes", "n", "Off", "2", "1.10", "1e3", ".5", ".inf"})
    CHECK_CONTAINS(problem_with(with_header(word)), "put it in quotes");
}

CAF_TEST(an error names the file and line and field) {
  const std::string in_cart = ": HTTPRoute shop/cart: ";
  for (const auto& [text, message] : string_map{
           {with_port("'80'"), "8" + in_cart
                                   + "spec.rules[0].backendRefs[0].port must be an integer, not "
                                     "the string \"80\""},
           {with_port(""), "8" + in_cart + "spec.rules[0].backendRefs[0].port is required for"},
           {with_port("65536"), "8" + in_cart + "spec.rules[0].backendRefs[0].port must be from 1"},
           {cart + "spec:\n  hostname: [a]",
            "5" + in_cart + "spec.hostname is not a known field; did you mean hostnames?"},
           {cart + "spec:\n  hostnames:\n  - a\n  - B",
            "7" + in_cart + "spec.hostnames[1] must be"},
           {cart + "spec:\n  hostnames: [\"a\\0\\e\"]",
            "5" + in_cart + "spec.hostnames[0] must be a lower-case host name with no port, which "
                + R"(may start with "*.", not "a\x00\x1b")"},
           {cart, "1" + in_cart + "spec is required"},
           {route_type + "spec: {}", "1: HTTPRoute: metadata is required"},
           {"{\"apiVersion\": \"v1\",\n\"kind\": \"Namespace\",\n\"metadata\": {\n\"name\": 1}}",
            "4: Namespace 1: metadata.name must be a string"},
           {"{\"kind\": \"a\",\n\"b\" 1}", "2: invalid JSON"},
           {"a: 1\n b: 2", "2: invalid YAML"},
           {"a:\n\tb: 2", "2: invalid YAML"},
           {"a: 1\nb: \x01", "2: invalid YAML"},
           {"a: &a [*a]", "1: invalid YAML: an alias names no anchor"},
           {"a: &a 1\n---\nb: *a", "3: invalid YAML: an alias names no anchor"},
           {"a:\n  <<: 1", "2: << must be given a map"},
           {"a: {{ .Values.a }}", "1: a key must be text"},
           {"\nreplicas: 2", "2: apiVersion is required"},
           {"- a", "1: expected an object, not a list"},
       })
    CHECK_CONTAINS(problem_with(text), "in.yaml:" + message);
  CHECK_CONTAINS(problem_with("a:\n\tb: 2"), "not tabs");
  CHECK_CONTAINS(problem_with("```yaml\na: 1"), "backticks");
  CHECK_CONTAINS(problem_with("a:\u00a01\nb: 2"), "line 1 has a no-break space");
  CHECK_CONTAINS(problem_with("// exported\n{\n\"a\": 1}"), "JSON has no comments");
  CHECK_CONTAINS(problem_with("a: *.example.com"), "in quotes");
  CHECK_EQUAL(problem_with("---\n# nothing\n"), "the input holds no objects");
  CHECK_EQUAL(problem_with(""), "the input holds no objects");
}

CAF_TEST(a type is skipped if it is unrelated and refused if it is a slip) {
  const auto typed = [](const std::string& api_version, const std::string& kind) {
    return "apiVersion: " + api_version + "\nkind: " + kind + "\nmetadata: {name: a}\nspec: 1";
  };
  for (const auto& [api_version, kind] : string_map{{"networking.istio.io/v1", "Gateway"},
                                                    {"serving.knative.dev/v1", "Service"},
                                                    {"policy.linkerd.io/v1beta3", "HTTPRoute"},
                                                    {"example.com/v1", "AllowList"},
                                                    {"v1", "ServiceAccount"}}) {
    const auto found = value_of(read_text(typed(api_version, kind)));
    CAF_CHECK(found.objects.empty() && found.notes.empty());
  }
  const std::string group = "gateway.networking.k8s.io";
  CHECK_CONTAINS(problem_with(typed(group + "/v1", "TLSRoute")), "spec must be a map");
  for (const auto& wrong : strings{"v1", group, group + "/v1alpha2", "networking.k8s.io/v1",
                                   "gateway.networking.k8.io/v1", "apps/v1",
                                   "gateway.networking.io/v1", "gateway.kubernetes.io/v1"})
    CHECK_CONTAINS(problem_with(typed(wrong, "Gateway")),
                   "in.yaml:1: apiVersion must be " + group + "/v1 for Gateway");
  for (const auto& api_version : strings{group + "/v1", group, "v1", "gateway.networking.k8.io/v1"})
    CHECK_CONTAINS(problem_with(typed(api_version, "HttpRoute")), "did you mean HTTPRoute?");
  CHECK_CONTAINS(problem_with(typed(group + "/v1", "Ingress")), "in.yaml:2: kind \"Ingress\"");
  CHECK_CONTAINS(problem_with(typed("v1", "service")), "did you mean Service?");
}

CAF_TEST(the last of two objects or keys wins with a note) {
  const auto found = value_of(read_text(namespace_called("a") + "---\n" + namespace_called("b")
                                        + "---\n" + namespace_called("c,\nname: a")));
  CHECK_EQUAL(names_in(found), strings{"b", "a"});
  CHECK_EQUAL(found.notes,
              strings{"in.yaml:6: Namespace a: metadata.name replaces the one at line 5",
                      "in.yaml:5: Namespace a replaces the one at in.yaml:1"});
  CHECK_CONTAINS(value_of(read_text(cart + "apiVersion: v1\nkind: Pod")).notes.at(0),
                 "is a --- missing?");
  CAF_CHECK(
      value_of(read_text(cart + "spec: {<<: {hostnames: [a]}, hostnames: [b]}")).notes.empty());
}

CAF_TEST(no message quotes a secret) {
  const std::string secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n";
  for (const auto& text : strings{
           secret + "stringData: {a: *31337}",
           secret + "stringData: {a: \"31337}",
           secret + "stringData: {a: @31337}",
           secret + "---\n31337",
           secret + "data: {a: 31337}\nkind: ConfigMap",
           secret + "data: {a: '31337'}\nkind: Service",
           R"({"kind": "Secret", "data": {"a": "31337\q"}})",
       }) {
    CHECK_CONTAINS(problem_with(text), "in.yaml:");
    CHECK_LACKS(problem_with(text), "31337");
  }
}

CAF_TEST(no message quotes any part of a certificate secret) {
  const std::string secret =
      "apiVersion: v1\nkind: Secret\ntype: kubernetes.io/tls\nmetadata: {name: a}\n";
  for (const auto* rest :
       {"data: {tls.crt: '', tls.key: 31337}", "data: {tls.crt: '', tls.key: '31337'}",
        "data: '31337'", "stringData: ['31337']", "stringData: {tls.key:31337 a: b}",
        "stringData: {tls.key: {31337: a}}", "stringData:\n  tls.key: |\n31337: a",
        "immutable: 31337"}) {
    CHECK_CONTAINS(problem_with(secret + rest), ": Secret default/a: ");
    CHECK_LACKS(problem_with(secret + rest), "31337");
  }
}

CAF_TEST(of a secret only the keys for TLS are kept) {
  const auto found =
      value_of(read_text("apiVersion: v1\nkind: Secret\nmetadata: {name: a, labels: 1}\n"
                         "data: {ca.crt: YQ==, 31337: a, 31337: b, tls.key: [1]}"));
  CAF_REQUIRE_EQUAL(found.objects.size(), 1U);
  CHECK_EQUAL(
      found.objects[0].json,
      R"({"metadata":{"name":"a","namespace":"default"},"data":{"ca.crt":"YQ=="},"stringData":{}})");
  CAF_CHECK(found.notes.empty());
}

CAF_TEST(a folder is read in order and to its depth only if asked) {
  const scratch_folder files;
  std::filesystem::create_directories(files.path() / "c.yaml");
  std::filesystem::create_directories(files.path() / "empty");
  for (const auto* name : {"d.json", "b.yml", "a.yaml", "c.yaml/inner.yaml", "e.txt"})
    files.write(name, namespace_called({name[0]}));
  CHECK_EQUAL(names_in(value_of(manifests::read({{files.path()}}))), strings{"a", "b", "d"});
  CHECK_EQUAL(names_in(value_of(manifests::read({{files.path() / "e.txt", files.path()}, true}))),
              strings{"e", "a", "b", "c", "d"});
  CHECK_CONTAINS(error_of(manifests::read({{files.path() / "empty"}})).message, "holds no .yaml");
  CHECK_CONTAINS(error_of(manifests::read({{files.path() / "absent"}})).message, "absent: No such");
}

CAF_TEST(an empty file among others gets a note) {
  const scratch_folder files;
  const auto empty = files.write("a.yaml", "---\n");
  files.write("b.yaml", namespace_called("b"));
  CHECK_EQUAL(value_of(manifests::read({{files.path()}})).notes,
              strings{empty + " holds no objects"});
}

CAF_TEST(input past a limit is refused) {
  const std::string other = "apiVersion: v1\nkind: Pod\n";
  const auto nested = [](int levels) { return repeated("[", levels) + repeated("]", levels); };
  CHECK_EQUAL(problem_with(other + "a: " + nested(json::deepest_nesting - 1)), "none");
  for (const auto& text :
       strings{other + "a: " + nested(json::deepest_nesting), "{\"a\":" + nested(100'000) + "}",
               other + "a: &a " + nested(100) + "\nb: " + repeated("[", 100) + "*a"})
    CHECK_CONTAINS(problem_with(text), "limit of 128 levels");

  auto doubling = other + "a0: &a0 [x]\n";
  for (int level = 1; level < 64; ++level) {
    const auto alias = "*a" + std::to_string(level - 1);
    doubling.append("b: &a").append(std::to_string(level)).append(" [" + alias);
    doubling.append(", ").append(alias).append("]\n");
  }
  CHECK_CONTAINS(problem_with(doubling), "aliases expand past the limit of 8 MiB");
  CHECK_CONTAINS(problem_with("{\"a\":[" + repeated("0,", 1'000'001)), "limit of 1000000 values");
  CHECK_CONTAINS(error_of(manifests::read({{"/dev/zero"}})).message, "limit of 32 MiB");
}

} // namespace manifests_suite
