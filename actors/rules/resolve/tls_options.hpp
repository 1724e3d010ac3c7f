#pragma once

// The options of a listener's `tls`, and of a BackendTLSPolicy.

#include "messages/boards/gateway_intent.hpp"

namespace troupe::rules {

inline const std::string certificate_option = "oci.oraclecloud.com/certificate-ocid";
inline const std::string bundles_option = "oci.oraclecloud.com/trusted-ca-bundle-ocids";
inline const std::string versions_option = "oci.oraclecloud.com/tls-protocols";
inline const std::string cipher_suite_option = "oci.oraclecloud.com/cipher-suite-name";
inline const std::string acknowledging_option = "oci.oraclecloud.com/backend-hostname-validation";
inline const std::string protocol_option = "oke-gateway-api.jenyay.io/protocol";

inline const std::set<std::string> default_tls_versions{"TLSv1.2", "TLSv1.3"};
/// Room for a leaf, two intermediates and a root.
inline constexpr int default_verify_depth = 3;

/// The result has only a certificate that an option names, with no hostname yet.
result<termination> read_listener_options(const string_map& options);

result<oci::tls_settings> read_policy_options(const string_map& options);

/// One that serves both RSA and ECDSA keys, as OCI's own default does not; and HTTP/2 too, if the
/// versions allow.
std::string default_cipher_suite(const std::set<std::string>& versions);

/// OCI's HTTP2 and GRPC listeners take only the suites that are made for them.
bool suits_http2(const std::string& cipher_suite);
bool suits_ecdsa(const std::string& cipher_suite);

} // namespace troupe::rules
