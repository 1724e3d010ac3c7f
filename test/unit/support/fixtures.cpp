#include "test/unit/support/fixtures.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <memory>

namespace troupe::testing {
namespace {

using owned_key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

std::string printed(const std::function<int(BIO*)>& print) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> output{BIO_new(BIO_s_mem()), BIO_free};
  if (print(output.get()) != 1)
    throw std::runtime_error{"OpenSSL cannot write PEM"};
  char* text = nullptr;
  const auto size = BIO_get_mem_data(output.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

std::string pem_of(const owned_key& key, std::string pass_phrase = {}) {
  return printed([&](BIO* output) {
    return PEM_write_bio_PrivateKey(output, key.get(),
                                    pass_phrase.empty() ? nullptr : EVP_aes_128_cbc(), nullptr, 0,
                                    nullptr, pass_phrase.data());
  });
}

} // namespace

scratch_folder::scratch_folder() {
  auto pattern = (std::filesystem::temp_directory_path() / "troupe-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::runtime_error{"cannot make " + pattern};
  path_ = pattern;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string scratch_folder::write(const std::string& name, const std::string& content) const {
  const auto file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream{file, std::ios::binary} << content;
  return file;
}

pem_pair self_signed(const std::string& alternative_name) {
  const owned_key key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  const std::unique_ptr<X509, decltype(&X509_free)> owned{X509_new(), X509_free};
  auto* certificate = owned.get();
  X509_set_version(certificate, X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
  X509_set_pubkey(certificate, key.get());
  auto* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "O", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("Troupe tests"), -1, -1, 0);
  X509_set_issuer_name(certificate, name);
  auto* extension =
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, alternative_name.c_str());
  X509_add_ext(certificate, extension, -1);
  X509_EXTENSION_free(extension);
  X509_sign(certificate, key.get(), EVP_sha256());
  return {printed([&](BIO* output) { return PEM_write_bio_X509(output, certificate); }),
          pem_of(key)};
}

std::string rsa_key(const std::string& pass_phrase) {
  static const owned_key key{EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t{2048}),
                             EVP_PKEY_free};
  return pem_of(key, pass_phrase);
}

} // namespace troupe::testing
