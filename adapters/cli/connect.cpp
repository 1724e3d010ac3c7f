#include "adapters/cli/connect.hpp"

#include "adapters/http/blocking.hpp"
#include "adapters/oci/regions.hpp"
#include "adapters/system/first_of.hpp"
#include "adapters/takeover/takeover.hpp"

#include <set>

namespace troupe::cli {
namespace {

/// Ends start-up, with a message that names the setting.
template <class T>
T required(result<T> attempt, const std::string& setting) {
  if (!attempt)
    throw std::invalid_argument{setting + ": " + to_string(attempt.error())};
  return std::move(*attempt);
}

shared<http::tls_context> trusting(const std::string& file, const std::string& setting) {
  const auto pem = file.empty() ? "" : required(read_file(file), setting);
  return required(http::make_tls_context({.trusted_certificates = pem}), setting);
}

/// Gathers what the OCI client needs. The region may come from the credentials, and they from it.
class oci_setup {
public:
  oci_setup(const http::event_loop& loop, const config::settings& given)
      : loop_(loop),
        given_(given),
        region_(given.oci_region),
        tls_(trusting(first_of({given.oci_ca_file, process_environment("OCI_DEFAULT_CERTS_PATH")}),
                      "oci-ca-file")),
        proxies_(required(http::proxy_rules::from(process_environment), "the environment")) {}

  oci::client_options options() {
    auto keys = choose_keys();
    const auto service = [&](const std::string& name, const std::string& chosen,
                             const std::string& setting) {
      return endpoint(name, first_of({chosen, given_.oci_endpoint}), setting, "oci.");
    };
    return {
        .endpoint = endpoint("iaas", given_.oci_endpoint, "oci-endpoint"),
        .tls = tls_,
        .proxies = proxies_,
        .keys = std::move(keys),
        .network_endpoint = service("network-load-balancer-api", given_.oci_network_endpoint,
                                    "oci-network-endpoint"),
        .certificates_endpoint = service("certificatesmanagement", given_.oci_certificates_endpoint,
                                         "oci-certificates-endpoint"),
        .waf_endpoint = service("waf", given_.oci_waf_endpoint, "oci-waf-endpoint"),
        .logging_endpoint = service("logging", given_.oci_logging_endpoint, "oci-logging-endpoint"),
        .identity_endpoint = service("identity", "", "oci-endpoint"),
        .limits_endpoint = service("limits", "", "oci-endpoint")};
  }

private:
  oci::key_source choose_keys() {
    switch (given_.oci_auth) {
    case config::oci_credentials::instance_principal:
      return instance_keys();
    case config::oci_credentials::workload_identity:
      return workload_keys();
    case config::oci_credentials::config_file:
      break;
    }
    return config_file_keys();
  }

  oci::key_source config_file_keys() {
    const oci::profile_location where{
        oci::find_config_file(given_.oci_config_file, process_environment), given_.oci_profile,
        process_environment("HOME")};
    region_ = first_of({region_, required(oci::read_profile(where), "oci-config-file").region});
    return oci::from_config_file(where);
  }

  oci::key_source instance_keys() {
    const auto client = std::make_shared<http::client>(loop_, http::client_options{proxies_});
    const auto metadata =
        required(http::url::parse(first_of({given_.oci_metadata_url,
                                            process_environment("OCI_METADATA_BASE_URL"),
                                            "http://169.254.169.254/opc/v2"})),
                 "oci-metadata-url");
    if (region_.empty())
      region_ =
          required(http::wait_for(loop_, oci::read_instance_region(client, {metadata, {}, tls_})),
                   "oci-auth");
    return oci::from_instance_principal(
        client, {metadata, endpoint("auth", given_.oci_auth_url, "oci-auth-url"), tls_});
  }

  /// The exchange is the cluster's own, so it takes no proxy, and is trusted as the cluster is.
  oci::key_source workload_keys() {
    region_ = first_of({region_, process_environment("OCI_RESOURCE_PRINCIPAL_REGION")});
    const auto standard =
        "https://"
        + http::join_host_and_port(process_environment("KUBERNETES_SERVICE_HOST"), "12250");
    const std::filesystem::path account{given_.service_account_dir};
    const auto authority = first_of(
        {process_environment("OCI_KUBERNETES_SERVICE_ACCOUNT_CERT_PATH"), account / "ca.crt"});
    return oci::from_workload_identity(
        std::make_shared<http::client>(loop_, http::client_options{}),
        {required(http::url::parse(first_of({given_.oci_workload_identity_url, standard})),
                  "oci-workload-identity-url"),
         account / "token", trusting(authority, "service-account-dir")});
  }

  http::url endpoint(const std::string& service, const std::string& chosen,
                     const std::string& setting, const std::string& zone = {}) const {
    if (!chosen.empty())
      return required(http::url::parse(chosen), setting);
    const auto region = first_of({region_, process_environment("OCI_REGION")});
    return required(oci::service_endpoint(service, region, process_environment, zone),
                    "oci-region");
  }

  const http::event_loop& loop_;
  const config::settings& given_;
  std::string region_;
  shared<http::tls_context> tls_;
  http::proxy_rules proxies_;
};

} // namespace

result<kubernetes::access> find_cluster(const config::settings& given) {
  return kubernetes::find_access({given.kubeconfig, given.context, given.service_account_dir},
                                 process_environment);
}

std::string own_namespace(const config::settings& given, const kubernetes::access& how) {
  return first_of({given.lease_namespace, process_environment("POD_NAMESPACE"), how.ns});
}

std::vector<std::string> watched_namespaces(const config::settings& given, const std::string& own) {
  std::set<std::string> distinct{given.namespaces.begin(), given.namespaces.end()};
  if (!distinct.empty())
    distinct.insert(own);
  return {distinct.begin(), distinct.end()};
}

std::vector<kubernetes::codec> every_codec() {
  auto all = kubernetes::all_codecs();
  append(all, takeover::codecs());
  return all;
}

gateway_options gateway_options_from(const config::settings& given) {
  gateway_options options{.controller_name = given.controller_name,
                          .naming = rules::names{given.resource_prefix},
                          .drift_interval = given.drift_interval,
                          .drift_turns = std::make_shared<pacer>(given.oci_rate_limit / 2.0)};
  // An installation with a name of its own must not compete for the usual one's network classes.
  const auto network_name = first_of(
      {given.network_controller_name, given.controller_name == config::default_controller_name
                                          ? config::default_network_controller_name
                                          : ""});
  if (!network_name.empty())
    options.other_controllers[network_name] = balancer::network;
  return options;
}

bool is_oci_set_up(const config::settings& given) {
  std::error_code unreadable;
  return given.oci_auth != config::oci_credentials::config_file
         || !first_of({given.oci_config_file, process_environment("OCI_CONFIG_FILE")}).empty()
         || std::filesystem::exists(oci::find_config_file("", process_environment), unreadable)
         || unreadable;
}

result<oci::clouds> connect_to_oci(const http::event_loop& loop, const config::settings& given,
                                   std::shared_ptr<metrics> meter, duration timeout) {
  try {
    auto options = oci_setup{loop, given}.options();
    options.user_agent = user_agent;
    options.meter = std::move(meter);
    options.requests_per_second = given.oci_rate_limit;
    options.timeout = timeout;
    return oci::make_clients(loop, std::move(options));
  } catch (const std::invalid_argument& wrong) {
    return failure{fault::rejected, wrong.what()};
  }
}

} // namespace troupe::cli
