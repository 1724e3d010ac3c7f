#include "actors/rules/core/digest.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

namespace troupe::rules {
namespace {

/// `SHA256` would look the algorithm up each time, which costs more than a short text's hash.
std::array<unsigned char, SHA256_DIGEST_LENGTH> sha256_of(std::string_view text) {
  static const auto* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  EVP_Digest(text.data(), text.size(), hash.data(), nullptr, algorithm, nullptr);
  return hash;
}

} // namespace

std::string digest(std::string_view text, std::size_t length) {
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz234567";
  const auto hash = sha256_of(text);
  std::string encoded;
  for (std::size_t bit = 0; encoded.size() < length; bit += 5) {
    const unsigned window = (hash.at(bit / 8) * 256U) + hash.at((bit / 8) + 1);
    encoded += alphabet[(window >> (11 - (bit % 8))) % 32];
  }
  return encoded;
}

std::string digest_of_mark(const std::string& mark) {
  return fmt::format("{:02X}", fmt::join(sha256_of(mark), ""));
}

std::string format_1_mark(const std::string& load_balancer_id, int port) {
  return fmt::format("{}:{}", load_balancer_id, port);
}

} // namespace troupe::rules
