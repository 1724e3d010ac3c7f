#pragma once

#include "messages/base/result.hpp"

namespace troupe::oci {

struct instance_certificate {
  std::string tenancy;
  /// SHA-256, in lower-case hex with colons.
  std::string fingerprint;
};

result<instance_certificate> describe_instance_certificate(const std::string& pem);

/// The base64 of a PEM block, on one line.
std::string without_armour(const std::string& pem);

} // namespace troupe::oci
