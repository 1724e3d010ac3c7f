#pragma once

#include "messages/base/time.hpp"

#include <string>
#include <vector>

namespace troupe {

/// Text that no formatter or JSON writer accepts, so that it cannot be printed by accident.
class secret_text {
public:
  secret_text() = default;
  explicit secret_text(std::string text) : text_(std::move(text)) {}

  const std::string& reveal() const { return text_; }

  bool operator==(const secret_text&) const = default;

private:
  std::string text_;
};

/// A certificate and the key that goes with it, in canonical PEM.
struct key_pair {
  /// The leaf comes first.
  std::string chain;
  secret_text private_key;
  /// The certificate's DNS names, in lower case.
  std::vector<std::string> dns_names;
  wall_time expires_at;
  bool is_ecdsa = false;
  /// Its key or a signature in its chain is too weak for the fallback proxy's OpenSSL to load.
  bool is_weak = false;

  bool operator==(const key_pair&) const = default;
};

/// The chain and then the key, as one file holds them.
inline secret_text joined_pem(const key_pair& keys) {
  return secret_text{keys.chain + keys.private_key.reveal()};
}

/// What an object's `ca.crt` holds.
struct authority_bundle {
  /// The authorities in canonical PEM, or empty if they are rejected.
  std::string pem;
  std::string rejection_message = "it has no key ca.crt";
};

} // namespace troupe
