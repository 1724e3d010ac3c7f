#pragma once

// Secrets. Most have nothing to do with Troupe, and many hold placeholders or ciphertext until they
// are deployed. A slip in the YAML can turn a value into a key, so messages name only known keys.

#include "adapters/manifests/schema.hpp"

namespace troupe::manifests {

/// Checks those of type `kubernetes.io/tls`, and lets all others pass.
schema secret_schema();

/// Whether SOPS has encrypted the Secret.
bool is_encrypted(const field& secret);

bool has_tls_keys(const field& secret);

/// The Secret's name, and those of the keys that Troupe reads whose values are text.
node tls_part_of(const field& secret);

} // namespace troupe::manifests
