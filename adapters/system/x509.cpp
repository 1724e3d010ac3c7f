#include "adapters/system/x509.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <memory>

namespace troupe {
namespace {

using buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;
using private_key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using certificate = std::shared_ptr<X509>;

constexpr std::size_t longest_chain = 16;
constexpr std::size_t longest_dns_name = 253;

/// OpenSSL's queue of errors belongs to the thread, and a later TLS call would take ours for its
/// own.
struct error_sweeper {
  ~error_sweeper() { ERR_clear_error(); }
};

failure unusable(std::string why) {
  return {fault::rejected, std::move(why)};
}

buffer reader_of(std::string_view text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

template <class Write>
std::string written_by(Write write) {
  const buffer output{BIO_new(BIO_s_mem()), BIO_free};
  write(output.get());
  char* start = nullptr;
  const auto length = BIO_get_mem_data(output.get(), &start);
  return {start, static_cast<std::size_t>(length)};
}

/// Without it, OpenSSL would ask for a passphrase on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*context*/) {
  return -1;
}

/// The certificates in the PEM, or none if any of them is damaged.
std::vector<certificate> certificates_in(std::string_view pem) {
  const auto input = reader_of(pem);
  std::vector<certificate> all;
  while (auto* const next = PEM_read_bio_X509(input.get(), nullptr, no_passphrase, nullptr))
    all.emplace_back(next, X509_free);
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
    all.clear();
  return all;
}

std::string to_pem(const std::vector<certificate>& certificates) {
  return written_by([&](BIO* output) {
    for (const auto& each : certificates)
      PEM_write_bio_X509(output, each.get());
  });
}

/// The leaf, and then each one's issuer for as long as that is there.
std::vector<certificate> chain_from(const certificate& leaf, std::vector<certificate> rest) {
  std::vector<certificate> chain;
  for (auto next = leaf; next;) {
    chain.push_back(next);
    std::erase_if(rest, [&](const auto& each) { return X509_cmp(each.get(), next.get()) == 0; });
    const auto issuer = std::ranges::find_if(rest, [&](const auto& each) {
      return X509_check_issued(each.get(), next.get()) == X509_V_OK;
    });
    next = issuer == rest.end() ? nullptr : *issuer;
  }
  return chain;
}

std::vector<std::string> dns_names_of(const X509* leaf) {
  const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> all{
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(leaf, NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free};
  std::vector<std::string> names;
  for (int index = 0; index < sk_GENERAL_NAME_num(all.get()); ++index) {
    const auto* const entry = sk_GENERAL_NAME_value(all.get(), index);
    if (entry->type != GEN_DNS)
      continue;
    auto name = boost::to_lower_copy(
        std::string{reinterpret_cast<const char*>(ASN1_STRING_get0_data(entry->d.dNSName)),
                    static_cast<std::size_t>(ASN1_STRING_length(entry->d.dNSName))});
    const auto start = name.starts_with("*.") ? 2 : 0;
    if (name.size() <= longest_dns_name
        && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.", start)
               == std::string::npos)
      names.push_back(std::move(name));
  }
  return names;
}

/// At level 2, which is Debian's, OpenSSL demands 112 bits of security of each key and signature.
bool is_weak(const std::vector<certificate>& chain) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> server{SSL_CTX_new(TLS_server_method()),
                                                                 SSL_CTX_free};
  SSL_CTX_set_security_level(server.get(), 2);
  return std::ranges::any_of(chain, [&](const certificate& each) {
    return SSL_CTX_use_certificate(server.get(), each.get()) != 1;
  });
}

wall_time expiry_of(const X509* leaf) {
  std::tm when{};
  ASN1_TIME_to_tm(X509_get0_notAfter(leaf), &when);
  // Some certificates last until 9999, which the clock cannot hold.
  const auto latest = std::chrono::system_clock::to_time_t(wall_time::max());
  return std::chrono::system_clock::from_time_t(std::clamp<std::time_t>(timegm(&when), 0, latest));
}

} // namespace

result<key_pair> read_key_pair(std::string_view chain_pem, std::string_view key_pem) {
  const error_sweeper sweeper;
  const auto all = certificates_in(chain_pem);
  if (all.empty())
    return unusable("tls.crt does not hold certificates in PEM");
  if (all.size() > longest_chain)
    return unusable("tls.crt holds more than the limit of 16 certificates");

  const private_key key{
      PEM_read_bio_PrivateKey(reader_of(key_pem).get(), nullptr, no_passphrase, nullptr),
      EVP_PKEY_free};
  if (!key)
    return unusable("tls.key does not hold an unencrypted private key in PEM");
  const bool is_ecdsa = EVP_PKEY_is_a(key.get(), "EC") != 0;
  if (!is_ecdsa && EVP_PKEY_is_a(key.get(), "RSA") == 0)
    return unusable("tls.key is neither RSA nor ECDSA, which are all that OCI takes");

  const auto leaf = std::ranges::find_if(
      all, [&](const auto& each) { return X509_check_private_key(each.get(), key.get()) == 1; });
  if (leaf == all.end())
    return unusable("tls.key is not the key of any certificate in tls.crt");
  secret_text canonical_key{written_by([&](BIO* output) {
    PEM_write_bio_PrivateKey_traditional(output, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  })};
  const auto chain = chain_from(*leaf, all);
  return key_pair{to_pem(chain),
                  std::move(canonical_key),
                  dns_names_of(leaf->get()),
                  expiry_of(leaf->get()),
                  is_ecdsa,
                  is_weak(chain)};
}

authority_bundle read_authorities(std::string_view pem) {
  const error_sweeper sweeper;
  const auto all = certificates_in(pem);
  if (all.empty())
    return {"", "ca.crt does not hold certificates in PEM"};
  return {to_pem(all), ""};
}

} // namespace troupe
