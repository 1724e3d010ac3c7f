#include "adapters/cli/connect.hpp"

#include "adapters/oci/api_client.hpp"
#include "adapters/oci/config_file.hpp"
#include "adapters/oci/regions.hpp"

namespace troupe::cli {
namespace {

std::string or_variable(const std::string& value, const std::string& variable) {
  return value.empty() ? process_environment(variable) : value;
}

result<shared<http::tls_context>> trust_for(const config::settings& given) {
  const auto file = or_variable(given.oci_ca_file, "OCI_DEFAULT_CERTS_PATH");
  const auto pem = file.empty() ? std::string{} : read_file(file);
  auto tls = pem ? http::make_tls_context({.trusted_certificates = *pem}) : pem.error();
  if (!tls)
    return failure{fault::rejected, "oci-ca-file: " + tls.error().message};
  return tls;
}

result<http::url> endpoint_for(const config::settings& given,
                               const std::string& credentials_region) {
  const auto region =
      or_variable(given.oci_region.empty() ? credentials_region : given.oci_region, "OCI_REGION");
  const bool is_overridden = !given.oci_endpoint.empty();
  auto endpoint = is_overridden ? http::url::parse(given.oci_endpoint)
                                : oci::service_endpoint("iaas", region, process_environment);
  if (!endpoint)
    return failure{fault::rejected,
                   (is_overridden ? "oci-endpoint: " : "oci-region: ") + endpoint.error().message};
  return endpoint;
}

task<result<http::renewing<oci::signing_key>::issue>> key_from(oci::profile_location where) {
  const auto read = oci::read_profile(where);
  if (!read)
    co_return read.error();
  co_return http::renewing<oci::signing_key>::issue{read->signer, 1min};
}

} // namespace

result<std::shared_ptr<oci::cloud>> connect_to_oci(const http::event_loop& loop,
                                                   const config::settings& given) {
  const oci::profile_location where{
      oci::find_config_file(given.oci_config_file, process_environment), given.oci_profile,
      process_environment("HOME")};
  const auto profile = oci::read_profile(where);
  if (!profile)
    return profile.error();
  const auto endpoint = endpoint_for(given, profile->region);
  if (!endpoint)
    return endpoint.error();
  const auto tls = trust_for(given);
  if (!tls)
    return tls.error();
  const auto proxies = http::proxy_rules::from(process_environment);
  if (!proxies)
    return proxies.error();
  return oci::make_client(loop, {*endpoint, *tls, *proxies, [where] { return key_from(where); },
                                 "troupe/" TROUPE_VERSION});
}

} // namespace troupe::cli
