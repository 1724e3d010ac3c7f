#pragma once

// Certificates and keys as people store them, made into the form that OCI takes.

#include "messages/base/key_pair.hpp"
#include "messages/base/result.hpp"

namespace troupe {

/// The chain may be in any order, and have other text around it. No failure quotes the input.
result<key_pair> read_key_pair(std::string_view chain_pem, std::string_view key_pem);

authority_bundle read_authorities(std::string_view pem);

} // namespace troupe
