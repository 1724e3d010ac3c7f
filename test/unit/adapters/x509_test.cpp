#define CAF_SUITE x509
#include "test/unit/support/checks.hpp"

#include "adapters/system/issuer.hpp"
#include "adapters/system/x509.hpp"
#include "test/unit/support/fixtures.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

namespace x509_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using owned_key = std::shared_ptr<EVP_PKEY>;

template <class Print>
std::string printed(Print print) {
  const std::shared_ptr<BIO> output{BIO_new(BIO_s_mem()), BIO_free};
  print(output.get());
  char* text = nullptr;
  const auto size = BIO_get_mem_data(output.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

owned_key ecdsa_key() {
  return {EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
}

owned_key key_from(const std::string& pem) {
  const std::shared_ptr<BIO> input{BIO_new_mem_buf(pem.c_str(), -1), BIO_free};
  return {PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, nullptr), EVP_PKEY_free};
}

/// PKCS#8; or else PKCS#1 for RSA, and SEC1 for ECDSA.
std::string pem_of(const owned_key& key, bool is_traditional = false) {
  const auto write =
      is_traditional ? PEM_write_bio_PrivateKey_traditional : PEM_write_bio_PrivateKey;
  return printed(
      [&](BIO* output) { write(output, key.get(), nullptr, nullptr, 0, nullptr, nullptr); });
}

struct party {
  std::string name;
  owned_key key = ecdsa_key();
};

std::string certificate_of(const party& subject, const party& issuer,
                           const char* expiry = "20400101000000Z") {
  const std::shared_ptr<X509> owned{X509_new(), X509_free};
  auto* made = owned.get();
  X509_set_version(made, X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(made), 0);
  ASN1_TIME_set_string(X509_getm_notAfter(made), expiry);
  X509_set_pubkey(made, subject.key.get());
  for (const auto& [field, name] : {std::pair{X509_get_subject_name(made), subject.name},
                                    std::pair{X509_get_issuer_name(made), issuer.name}})
    X509_NAME_add_entry_by_txt(field, "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  auto* names = X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name,
                                    "DNS:A.io,IP:127.0.0.1,DNS:*.b.io,DNS:not a name");
  X509_add_ext(made, names, -1);
  X509_EXTENSION_free(names);
  X509_sign(made, issuer.key.get(), EVP_sha256());
  return printed([&](BIO* output) { PEM_write_bio_X509(output, made); });
}

std::string from_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text)
    saved += letter == '\n' ? "\r\n" : std::string{letter};
  return saved;
}

std::shared_ptr<X509> certificate_from(const std::string& pem) {
  const std::shared_ptr<BIO> input{BIO_new_mem_buf(pem.c_str(), -1), BIO_free};
  return {PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr), X509_free};
}

/// Whether a client that trusts only `authority` accepts it from a server at that moment.
bool is_trusted(const secret& issued, const authority_bundle& authority, wall_time when) {
  const std::shared_ptr<X509_STORE> trusted{X509_STORE_new(), X509_STORE_free};
  X509_STORE_add_cert(trusted.get(), certificate_from(authority.pem).get());
  const auto leaf = certificate_from(issued.keys.value().chain);
  const std::shared_ptr<X509_STORE_CTX> check{X509_STORE_CTX_new(), X509_STORE_CTX_free};
  X509_STORE_CTX_init(check.get(), trusted.get(), leaf.get(), nullptr);
  X509_STORE_CTX_set_purpose(check.get(), X509_PURPOSE_SSL_SERVER);
  X509_STORE_CTX_set_flags(check.get(), X509_V_FLAG_X509_STRICT);
  X509_STORE_CTX_set_time(check.get(), 0, std::chrono::system_clock::to_time_t(when));
  return X509_verify_cert(check.get()) == 1;
}

constexpr wall_time day(int number) {
  return wall_time{(20'000 + number) * 24h};
}

struct family {
  party root{"root"};
  party middle{"middle"};
  party owner{"leaf"};
  std::string leaf = certificate_of(owner, middle);
  std::string intermediate = certificate_of(middle, root);
  std::string key = pem_of(owner.key);
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(families, family)

CAF_TEST(RSA and ECDSA keys are read alike in either encoding) {
  for (const auto& each : {owner, party{"rsa", key_from(rsa_key())}}) {
    const auto certificate = certificate_of(each, middle);
    const auto read = value_of(read_key_pair(certificate, pem_of(each.key)));
    CAF_CHECK(read == value_of(read_key_pair(certificate, pem_of(each.key, true))));
    CAF_CHECK(read.private_key.reveal() == pem_of(each.key, true));
    CHECK_EQUAL(read.is_ecdsa, each.name != "rsa");
    CHECK_EQUAL(read.dns_names, strings{"a.io", "*.b.io"});
    CHECK_EQUAL(to_timestamp(read.expires_at), "2040-01-01T00:00:00Z");
  }
}

CAF_TEST(a short key anywhere in the chain makes a certificate weak) {
  const party old{"middle",
                  {EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t{1024}), EVP_PKEY_free}};
  CAF_CHECK(!value_of(read_key_pair(leaf + intermediate, key)).is_weak);
  CAF_CHECK(value_of(read_key_pair(certificate_of(old, root), pem_of(old.key))).is_weak);
  CAF_CHECK(
      value_of(read_key_pair(certificate_of(owner, old) + certificate_of(old, root), key)).is_weak);
}

CAF_TEST(a chain comes out the same however it was pasted together) {
  const auto stranger = certificate_of({"stranger"}, root);
  const auto chain = leaf + intermediate;
  const auto labelled = "subject=leaf\n" + chain + "\n\n";
  const auto with_stranger = leaf + stranger + chain;
  for (const auto& text : {chain, intermediate + leaf, from_windows(chain), key + chain,
                           chain + key, labelled, with_stranger})
    CHECK_EQUAL(value_of(read_key_pair(text, key)).chain, chain);
  CHECK_EQUAL(value_of(read_key_pair(chain, from_windows(key))).chain, chain);
  CHECK_EQUAL(value_of(read_key_pair(chain, chain + key)).chain, chain);
}

CAF_TEST(what is of no use is named without being quoted) {
  std::string too_many;
  for (int count = 0; count < 17; ++count)
    too_many += leaf;
  const owned_key edwards{EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free};
  const struct {
    std::string chain, key;
    const char* want;
  } cases[] = {
      {"", key, "tls.crt does not"},
      {"hunter2", key, "tls.crt does not"},
      {key, leaf, "tls.crt does not"},
      {leaf + intermediate.substr(0, 200), key, "tls.crt does not"},
      {too_many, key, "limit of 16"},
      {leaf, "", "tls.key does not"},
      {leaf, "hunter2", "tls.key does not"},
      {leaf, rsa_key("hunter2"), "unencrypted"},
      {leaf, pem_of(edwards), "neither RSA nor ECDSA"},
      {leaf, pem_of(root.key), "not the key of any"},
      {leaf, rsa_key(), "not the key of any"},
  };
  for (const auto& [chain, its_key, want] : cases) {
    const auto message = error_of(read_key_pair(chain, its_key)).message;
    CHECK_CONTAINS(message, want);
    CHECK_LACKS(message, "hunter2");
    CHECK_EQUAL(ERR_peek_error(), 0UL);
  }
}

CAF_TEST(a certificate that lasts until 9999 has not expired) {
  const auto lasting = certificate_of(owner, middle, "99991231235959Z");
  CAF_CHECK(value_of(read_key_pair(lasting, key)).expires_at
            > value_of(read_key_pair(leaf, key)).expires_at);
}

CAF_TEST(a bundle of authorities keeps only its certificates) {
  CHECK_EQUAL(read_authorities(from_windows(intermediate + key + leaf)).pem, intermediate + leaf);
  CHECK_CONTAINS(read_authorities(key).rejection_message, "ca.crt");
}

CAF_TEST_FIXTURE_SCOPE_END()

CAF_TEST(an issued certificate is trusted for 90 days and its renewal under the same authority) {
  const auto first = issue_certificate({}, "proxy.home.svc", day(0));
  CHECK_EQUAL(first.keys.value().dns_names, strings{"proxy.home.svc"});
  CAF_CHECK(is_trusted(first, first.authorities, day(0) - 30min));
  CAF_CHECK(is_trusted(first, first.authorities, day(89)));
  CAF_CHECK(!is_trusted(first, first.authorities, day(91)));

  const auto renewed = issue_certificate(first, "proxy.home.svc", day(60));
  CHECK_EQUAL(renewed.authorities.pem, first.authorities.pem);
  CAF_CHECK(renewed.keys.value().private_key != first.keys.value().private_key);
  CAF_CHECK(is_trusted(renewed, first.authorities, day(149)));
}

CAF_TEST(an authority that cannot sign or would expire first is replaced) {
  const auto first = issue_certificate({}, "proxy.home.svc", day(0));
  auto spoilt = first;
  spoilt.authority_key = first.keys.value().private_key;
  for (const auto& [present, when] : {std::pair{spoilt, day(1)}, {first, day(20 * 365 - 30)}}) {
    const auto next = issue_certificate(present, "proxy.home.svc", when);
    CAF_CHECK(!is_trusted(next, first.authorities, when));
    CAF_CHECK(is_trusted(next, next.authorities, when + 89 * 24h));
  }
}

} // namespace x509_suite
