#define CAF_SUITE kubernetes_access

#include "adapters/kubernetes/access.hpp"
#include "messages/kinds/service.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/fixtures.hpp"

namespace kubernetes_access_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

const std::string contexts = R"(current-context: main
contexts:
- {name: main, context: {cluster: one, user: me, namespace: shop}}
- {name: anonymous, context: {cluster: one}}
)";

std::string kubeconfig(const std::string& user, const std::string& cluster = "") {
  return contexts + "clusters:\n- name: one\n  cluster:\n    server: https://one.invalid:6443\n    "
         + cluster + "\nusers:\n- name: me\n  " + user + "\n";
}

result<kubernetes::access> read_text(const std::string& content, const std::string& context = "") {
  const scratch_folder files;
  return kubernetes::find_access({files.write("config", content), context}, only());
}

} // namespace

CAF_TEST(a kubeconfig may come from a Windows editor) {
  std::string content = "\xEF\xBB\xBF";
  for (const char letter : kubeconfig("user:\n    token: abc", "certificate-authority-data: UEVN"))
    content += letter == '\n' ? "\r\n" : std::string(1, letter);
  const auto found = value_of(read_text(content));
  CHECK_EQUAL(found.server.authority, "one.invalid:6443");
  CHECK_EQUAL(found.tls.trusted_certificates, "PEM");
  CHECK_EQUAL(found.token, "abc");
  CHECK_EQUAL(found.ns, "shop");
}

CAF_TEST(another context can be chosen and a user may be empty) {
  const auto found = value_of(read_text(kubeconfig("user: {token: abc}"), "anonymous"));
  CHECK_EQUAL(found.token, "");
  CHECK_EQUAL(found.ns, "default");
  for (const auto* user : {"user: {}", "user: null", ""})
    CAF_CHECK(read_text(kubeconfig(user)));
}

CAF_TEST(the first file to define a name wins and paths start from that file) {
  const scratch_folder files;
  files.write("first/me.key", "KEY");
  files.write("second/ca.pem", "CA");
  const auto list =
      files.write("empty", "") + ":" + (files.path() / "absent").string() + ":"
      + files.write("first/config", "users: [{name: me, user: {client-key: me.key, tokenFile: t}}]")
      + ":"
      + files.write("second/config",
                    kubeconfig("user: {token: loser}", "certificate-authority: ca.pem"));
  const auto found = value_of(kubernetes::find_access({}, only({{"KUBECONFIG", list}})));
  CHECK_EQUAL(found.token, "");
  CHECK_EQUAL(found.token_file.string(), (files.path() / "first/t").string());
  CHECK_EQUAL(found.tls.client_key, "KEY");
  CHECK_EQUAL(found.tls.trusted_certificates, "CA");
}

CAF_TEST(the exec plugin of an OKE kubeconfig is read) {
  const auto found = value_of(read_text(kubeconfig(R"(user:
    exec:
      apiVersion: client.authentication.k8s.io/v1beta1
      command: oci
      args: [ce, cluster, generate-token]
      env: [{name: OCI_CLI_PROFILE, value: prod}])")));
  CHECK_EQUAL(found.plugin.value().program.words,
              strings{"oci", "ce", "cluster", "generate-token"});
  CHECK_EQUAL(found.plugin.value().program.variables.at("OCI_CLI_PROFILE"), "prod");
}

CAF_TEST(an error says what is wrong and holds no secret) {
  const struct {
    std::string content;
    const char* want;
  } cases[] = {
      {"", "no current-context"},
      {contexts, "no cluster named \"one\""},
      {kubeconfig("user: {client-key-data: 'secret!'}"), "client-key-data"},
      {kubeconfig("user: {client-key: absent.key}"), "absent.key"},
      {kubeconfig("user: {}", "certificate-authority: ."), "certificate-authority"},
      {kubeconfig("user: {token: [secret]}"), "line 12"},
      {kubeconfig("user: {token: *secret}"), "line 12"},
      {kubeconfig("user: secret"), "wrong type"},
      {kubeconfig("user: {username: me, password: secret}"), "\"username\""},
      {kubeconfig("user: {as: admin, token: secret}"), "\"as\""},
      {kubeconfig("user: {exec: {command: a, interactiveMode: Always}}"), "terminal"},
      {kubeconfig("user: {}", "proxy-url: socks5://me:secret@proxy"), "proxy-url"},
  };
  for (const auto& [content, want] : cases) {
    const auto found = read_text(content);
    const auto message = found ? "" : found.error().message;
    CHECK_CONTAINS(message, want);
    CHECK_LACKS(message, "secret");
  }
}

CAF_TEST(KUBECONFIG comes before the service account and that before the home folder) {
  const scratch_folder files;
  files.write("account/ca.crt", "CA");
  files.write("account/namespace", "system\n");
  const auto in_home = files.write(".kube/config", kubeconfig("user: {}"));
  const kubernetes::access_request request{.service_account = files.path() / "account"};
  string_map variables{{"HOME", files.path()}};
  const auto find = [&] { return value_of(kubernetes::find_access(request, only(variables))); };
  CHECK_EQUAL(find().server.host, "one.invalid");

  variables.insert({{"KUBERNETES_SERVICE_HOST", "fd00::1"}, {"KUBERNETES_SERVICE_PORT", "443"}});
  CHECK_EQUAL(find().server.authority, "[fd00::1]:443");
  CHECK_EQUAL(find().ns, "system");
  CHECK_EQUAL(find().tls.trusted_certificates, "CA");
  CHECK_EQUAL(find().token_file.string(), (files.path() / "account/token").string());

  variables["KUBECONFIG"] = in_home;
  CHECK_EQUAL(find().server.host, "one.invalid");
}

} // namespace kubernetes_access_suite
