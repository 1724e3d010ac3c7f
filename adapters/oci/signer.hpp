#pragma once

#include "adapters/http/message.hpp"

using EVP_PKEY = struct evp_pkey_st;

namespace troupe::oci {

/// An RSA private key. It has no way to print itself.
class private_key {
public:
  /// PKCS#1 or PKCS#8, encrypted or not.
  static result<private_key> from_pem(const std::string& pem, const std::string& pass_phrase = {});

  /// A new session key, of 2048 bits.
  static private_key generate();

  std::string public_pem() const;

  /// RSA PKCS#1 v1.5 over SHA-256.
  std::string sign(std::string_view text) const;

private:
  explicit private_key(EVP_PKEY* key);

  std::shared_ptr<EVP_PKEY> key_;
};

struct signing_key {
  /// Tells OCI whose key it is. It is secret when it holds a token.
  std::string id;
  private_key key;
};

/// The identity service wants the host left out.
enum class signed_headers : std::uint8_t { all, all_but_host };

/// Sets `date`, `authorization` and, for a request with a body, the headers that describe it.
void sign(http::request& sent, const signing_key& signer, const std::string& date,
          signed_headers which = signed_headers::all);

/// As the `date` header has it.
std::string http_date(wall_time when);

} // namespace troupe::oci
