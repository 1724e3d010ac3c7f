#include "adapters/oci/certificates.hpp"

#include "adapters/system/system.hpp"
#include "messages/oci/configuration.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <array>

namespace troupe::oci {
namespace {

std::string tenancy_in(const X509_NAME* subject) {
  constexpr std::string_view marker = "opc-tenant:";
  for (int index = 0; index < X509_NAME_entry_count(subject); ++index) {
    const auto* value = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index));
    const std::string_view text{reinterpret_cast<const char*>(ASN1_STRING_get0_data(value)),
                                static_cast<std::size_t>(ASN1_STRING_length(value))};
    if (text.starts_with(marker))
      return std::string{text.substr(marker.size())};
  }
  return {};
}

} // namespace

result<instance_certificate> describe_instance_certificate(const std::string& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input{
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
  const std::unique_ptr<X509, decltype(&X509_free)> certificate{
      PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr), X509_free};
  ERR_clear_error();
  const auto tenancy = certificate ? tenancy_in(X509_get_subject_name(certificate.get())) : "";
  if (tenancy.empty())
    return failure{fault::denied, "cert.pem is not a certificate that names a tenancy"};
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  X509_digest(certificate.get(), EVP_sha256(), hash.data(), nullptr);
  return instance_certificate{tenancy, fmt::format("{:02x}", fmt::join(hash, ":"))};
}

std::string without_armour(const std::string& pem) {
  std::string joined;
  for (const auto& line : split(pem, "\n"))
    if (!line.starts_with("-----"))
      joined += line;
  return joined;
}

} // namespace troupe::oci
