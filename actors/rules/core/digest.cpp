#include "actors/rules/core/digest.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>

namespace troupe::rules {

std::string digest(std::string_view text, std::size_t length) {
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz234567";
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), hash.data());
  std::string encoded;
  for (std::size_t bit = 0; encoded.size() < length; bit += 5) {
    const unsigned window = (hash.at(bit / 8) * 256U) + hash.at((bit / 8) + 1);
    encoded += alphabet[(window >> (11 - (bit % 8))) % 32];
  }
  return encoded;
}

std::string digest_of_mark(const std::string& mark) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(mark.data()), mark.size(), hash.data());
  return fmt::format("{:02X}", fmt::join(hash, ""));
}

std::string format_1_mark(const std::string& load_balancer_id, int port) {
  return fmt::format("{}:{}", load_balancer_id, port);
}

} // namespace troupe::rules
