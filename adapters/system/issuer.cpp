#include "adapters/system/issuer.hpp"

#include "adapters/system/x509.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <stdexcept>

namespace troupe {
namespace {

constexpr duration certificate_life = 90 * 24h;
constexpr duration authority_life = 20 * 365 * 24h;
/// For clocks that run behind ours.
constexpr duration backdating = 1h;

using buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;

void demand(bool has_succeeded) {
  if (!has_succeeded)
    throw std::runtime_error{"OpenSSL cannot issue a certificate"};
}

struct credential {
  std::shared_ptr<X509> certificate;
  std::shared_ptr<EVP_PKEY> key;
};

credential parse_credential(const key_pair& pair) {
  const auto text = joined_pem(pair).reveal();
  const buffer input{BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
  return {{PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr), X509_free},
          {PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, nullptr), EVP_PKEY_free}};
}

key_pair written(const credential& made) {
  const buffer output{BIO_new(BIO_s_mem()), BIO_free};
  demand(PEM_write_bio_X509(output.get(), made.certificate.get()) == 1
         && PEM_write_bio_PrivateKey(output.get(), made.key.get(), nullptr, nullptr, 0, nullptr,
                                     nullptr)
                == 1);
  char* start = nullptr;
  const auto length = static_cast<std::size_t>(BIO_get_mem_data(output.get(), &start));
  auto pair = read_key_pair({start, length}, {start, length});
  demand(static_cast<bool>(pair));
  return std::move(*pair);
}

using extensions = std::map<int, std::string>;

/// With no `signer` the certificate signs itself. The key is RSA, which every cipher suite of OCI's
/// takes.
credential make(const std::string& name, const extensions& traits, wall_time from, duration life,
                const credential* signer) {
  const credential made{{X509_new(), X509_free}, {EVP_RSA_gen(2048), EVP_PKEY_free}};
  auto* const own = made.certificate.get();
  const auto& parent = signer != nullptr ? *signer : made;
  const auto seconds = [](wall_time when) { return std::chrono::system_clock::to_time_t(when); };
  const std::unique_ptr<BIGNUM, decltype(&BN_free)> serial{BN_new(), BN_free};
  demand(made.key && X509_set_version(own, X509_VERSION_3) == 1
         && BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1
         && BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(own)) != nullptr
         && X509_NAME_add_entry_by_txt(X509_get_subject_name(own), "CN", MBSTRING_ASC,
                                       reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                       0)
                == 1
         && X509_set_issuer_name(own, X509_get_subject_name(parent.certificate.get())) == 1
         && ASN1_TIME_set(X509_getm_notBefore(own), seconds(from - backdating)) != nullptr
         && ASN1_TIME_set(X509_getm_notAfter(own), seconds(from + life)) != nullptr
         && X509_set_pubkey(own, made.key.get()) == 1);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, parent.certificate.get(), own, nullptr, nullptr, 0);
  for (const auto& [id, value] : traits) {
    const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension{
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()), X509_EXTENSION_free};
    demand(extension && X509_add_ext(own, extension.get(), -1) == 1);
  }
  demand(X509_sign(own, parent.key.get(), EVP_sha256()) > 0);
  return made;
}

} // namespace

secret issue_certificate(secret present, const std::string& dns_name, wall_time now) {
  auto authority = read_key_pair(present.authorities.pem, present.authority_key.reveal());
  if (!authority || authority->expires_at < now + certificate_life)
    authority = written(make("Troupe fallback authority",
                             {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                              {NID_key_usage, "critical,keyCertSign"},
                              {NID_subject_key_identifier, "hash"}},
                             now, authority_life, nullptr));
  const auto signer = parse_credential(*authority);
  present.authorities = read_authorities(authority->chain);
  present.authority_key = authority->private_key;
  present.keys = written(make("Troupe fallback proxy",
                              {{NID_key_usage, "critical,digitalSignature,keyEncipherment"},
                               {NID_ext_key_usage, "serverAuth"},
                               {NID_authority_key_identifier, "keyid"},
                               {NID_subject_alt_name, "DNS:" + dns_name}},
                              now, certificate_life, &signer));
  return present;
}

} // namespace troupe
