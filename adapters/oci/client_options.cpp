#include "adapters/oci/client_options.hpp"

namespace troupe::oci {

http::url client_options::url_of(api_name service) const {
  const auto at = [&](const std::optional<http::url>& own, const char* version) {
    return own.value_or(endpoint).below({version});
  };
  switch (service) {
  case api_name::load_balancer:
    return at(endpoint, "20170115");
  case api_name::network_load_balancer:
    return at(network_endpoint, "20200501");
  case api_name::identity:
    return at(identity_endpoint, "20160918");
  case api_name::limits:
    return at(limits_endpoint, "20190729");
  case api_name::waf:
    return at(waf_endpoint, "20210930");
  case api_name::logging:
    return at(logging_endpoint, "20200531");
  case api_name::certificates:
    return at(certificates_endpoint, "20210224");
  case api_name::core:
    break;
  }
  return at(endpoint, "20160918");
}

} // namespace troupe::oci
