#include "adapters/oci/signer.hpp"

#include "adapters/system/base64.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <openssl/sha.h>

namespace troupe::oci {
namespace {

std::string sha256(std::string_view text) {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return hash;
}

} // namespace

private_key::private_key(EVP_PKEY* key) : key_(key, EVP_PKEY_free) {}

result<private_key> private_key::from_pem(const std::string& pem, const std::string& pass_phrase) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input{
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
  auto phrase = pass_phrase;
  const private_key read{PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, phrase.data())};
  ERR_clear_error();
  if (!read.key_ && pem.find("ENCRYPTED") != std::string::npos)
    return failure{fault::rejected, "the key is encrypted, and pass_phrase is missing or wrong"};
  if (!read.key_ || EVP_PKEY_is_a(read.key_.get(), "RSA") != 1)
    return failure{fault::rejected, "it is not an RSA private key in PEM"};
  return read;
}

private_key private_key::generate() {
  private_key fresh{EVP_RSA_gen(2048)};
  if (!fresh.key_)
    throw std::runtime_error{"OpenSSL cannot generate a key"};
  return fresh;
}

std::string private_key::public_pem() const {
  const std::unique_ptr<BIO, decltype(&BIO_free)> output{BIO_new(BIO_s_mem()), BIO_free};
  PEM_write_bio_PUBKEY(output.get(), key_.get());
  char* text = nullptr;
  const auto size = BIO_get_mem_data(output.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

std::string private_key::sign(std::string_view text) const {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> signer{EVP_MD_CTX_new(),
                                                                       EVP_MD_CTX_free};
  auto size = static_cast<std::size_t>(EVP_PKEY_get_size(key_.get()));
  std::string signature(size, '\0');
  if (EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key_.get()) != 1
      || EVP_DigestSign(signer.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                        reinterpret_cast<const unsigned char*>(text.data()), text.size())
             != 1)
    throw std::runtime_error{"OpenSSL cannot sign with this key"};
  return signature;
}

void sign(http::request& sent, const signing_key& signer, const std::string& date,
          signed_headers which) {
  std::vector<std::pair<std::string, std::string>> covered{
      {"date", sent.headers["date"] = date},
      {"(request-target)", boost::to_lower_copy(sent.method) + " " + sent.address.target}};
  if (which == signed_headers::all)
    covered.emplace_back("host", sent.address.authority);
  if (sent.has_body()) {
    covered.emplace_back("content-length", std::to_string(sent.body.size()));
    covered.emplace_back("content-type", sent.headers["content-type"] = "application/json");
    covered.emplace_back("x-content-sha256",
                         sent.headers["x-content-sha256"] = to_base64(sha256(sent.body)));
  }

  std::vector<std::string> names;
  std::vector<std::string> lines;
  for (const auto& [name, value] : covered) {
    names.push_back(name);
    lines.push_back(fmt::format("{}: {}", name, value));
  }
  sent.headers["authorization"] = fmt::format(
      R"(Signature version="1",headers="{}",keyId="{}",algorithm="rsa-sha256",signature="{}")",
      fmt::join(names, " "), signer.id, to_base64(signer.key.sign(join(lines, "\n"))));
}

std::string http_date(wall_time when) {
  return fmt::format("{:%a, %d %b %Y %T} GMT",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(when)));
}

} // namespace troupe::oci
