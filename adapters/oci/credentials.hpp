#pragma once

// The ways of proving to OCI who we are. Each comes down to a key that is fetched again in time.

#include "adapters/http/client.hpp"
#include "adapters/http/renewing.hpp"
#include "adapters/oci/config_file.hpp"

namespace troupe::oci {

using issued_key = http::renewing<signing_key>::issue;
using key_source = http::renewing<signing_key>::fetch_function;

/// An API key or a session token. The files are read again every few seconds, so that a mounted
/// Secret can be rotated.
key_source from_config_file(profile_location where);

struct instance_principal {
  /// Up to and including `/opc/v2`.
  http::url metadata;
  /// The identity service, which trades the instance's certificate for a token.
  http::url federation;
  shared<http::tls_context> tls;
};

key_source from_instance_principal(std::shared_ptr<http::client> http, instance_principal where);
/// `where.federation` is not needed, since it may depend on the answer.
task<result<std::string>> read_instance_region(std::shared_ptr<http::client> http,
                                               instance_principal where);

struct workload_identity {
  /// The cluster's service that trades a service account's token for one of OCI's.
  http::url exchange;
  std::filesystem::path token_file;
  shared<http::tls_context> tls;
};

key_source from_workload_identity(std::shared_ptr<http::client> http, workload_identity where);

} // namespace troupe::oci
