#include "adapters/kubernetes/identity.hpp"

#include "adapters/json/reader.hpp"
#include "adapters/json/writer.hpp"
#include "adapters/system/base64.hpp"
#include "adapters/system/credential_plugins.hpp"

namespace troupe::kubernetes {
namespace {

using issue = http::renewing<identity>::issue;

constexpr duration token_file_reread = 1min;

task<result<issue>> fixed_identity(identity fixed) {
  co_return issue{std::move(fixed), duration::max()};
}

task<result<issue>> read_token_file(std::filesystem::path file, shared<http::tls_context> tls) {
  const auto content = read_file(file);
  if (!content)
    co_return content.error();
  if (trimmed(*content).empty())
    co_return failure{fault::denied, file.string() + " is empty"};
  co_return issue{{trimmed(*content), tls}, token_file_reread};
}

std::string exec_info(const access& how, const exec_plugin& plugin) {
  const auto& tls = how.tls;
  const auto cluster =
      json::object{}
          .add("server", (how.server.is_secure ? "https://" : "http://") + how.server.authority)
          .add_unless_empty("tls-server-name", tls.server_name)
          .add_if(tls.skips_verification, "insecure-skip-tls-verify", true)
          .add_unless_empty("certificate-authority-data", to_base64(tls.trusted_certificates));
  return json::object{}
      .add("apiVersion", plugin.api_version)
      .add("kind", "ExecCredential")
      .add("spec", json::object{}
                       .add("interactive", false)
                       .add_if(plugin.wants_cluster_info, "cluster", cluster))
      .str();
}

task<result<issue>> run_plugin(exec_plugin plugin, http::tls_options options,
                               shared<http::tls_context> tls) {
  const auto output = co_await run_off_the_loop(plugin.program);
  const auto status =
      output ? json::decode(*output, [](json::view root) { return root["status"].text_map(); })
             : output.error();
  if (!status)
    co_return failure{fault::denied, "exec plugin: " + status.error().message};

  auto fields = *status;
  if (!fields["clientCertificateData"].empty()) {
    options.client_certificate = fields["clientCertificateData"];
    options.client_key = fields["clientKeyData"];
    const auto with_certificate = http::make_tls_context(options);
    if (!with_certificate)
      co_return with_certificate.error();
    tls = *with_certificate;
  } else if (fields["token"].empty()) {
    co_return failure{fault::denied, "exec plugin: it gave neither a token nor a certificate"};
  }
  const auto valid_for = time_until(fields["expirationTimestamp"]);
  co_return issue{{fields["token"], tls}, valid_for - (valid_for / 5), valid_for};
}

} // namespace

result<http::renewing<identity>::fetch_function> identity_source(const access& how) {
  const auto made = http::make_tls_context(how.tls);
  if (!made)
    return made.error();
  const auto& tls = *made;
  if (!how.token_file.empty())
    return {[file = how.token_file, tls] { return read_token_file(file, tls); }};
  if (!how.plugin || !how.token.empty())
    return {[fixed = identity{how.token, tls}] { return fixed_identity(fixed); }};
  auto plugin = *how.plugin;
  plugin.program.variables["KUBERNETES_EXEC_INFO"] = exec_info(how, plugin);
  return {[plugin, options = how.tls, tls] { return run_plugin(plugin, options, tls); }};
}

} // namespace troupe::kubernetes
