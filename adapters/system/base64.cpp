#include "adapters/system/base64.hpp"

#include <openssl/evp.h>

#include <memory>

namespace troupe {
namespace {

unsigned char* bytes_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

} // namespace

std::string to_base64(std::string_view bytes) {
  std::string text(4 * ((bytes.size() + 2) / 3), '\0');
  EVP_EncodeBlock(bytes_of(text), bytes_of(bytes), static_cast<int>(bytes.size()));
  return text;
}

result<std::string> from_base64(std::string_view text) {
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> decoder{
      EVP_ENCODE_CTX_new(), EVP_ENCODE_CTX_free};
  EVP_DecodeInit(decoder.get());
  std::string bytes(text.size(), '\0');
  int size = 0;
  int rest = 0;
  // OpenSSL takes a hyphen for the end, and would decode a PEM file to nothing.
  if (text.find('-') != std::string_view::npos
      || EVP_DecodeUpdate(decoder.get(), bytes_of(bytes), &size, bytes_of(text),
                          static_cast<int>(text.size()))
             < 0
      || EVP_DecodeFinal(decoder.get(), bytes_of(bytes) + size, &rest) < 0)
    return failure{fault::rejected, "it is not base64"};
  bytes.resize(static_cast<std::size_t>(size) + static_cast<std::size_t>(rest));
  return bytes;
}

} // namespace troupe
