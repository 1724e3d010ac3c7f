#include "actors/rules/names.hpp"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

namespace troupe::rules {
namespace {

constexpr std::size_t longest_name = 32;
/// 60 bits: too many for one tenant to find a name that collides with another's.
constexpr std::size_t digest_length = 12;
constexpr std::string_view route_rule_prefix = "r_";

/// The start of a Kubernetes name, in the characters that every OCI name allows.
std::string readable(std::string name, std::size_t room) {
  name.resize(std::min(name.size(), room));
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == '.'; }, '_');
  return name;
}

} // namespace

bool was_created_for(const oci::load_balancer& candidate, const std::string& gateway_uid) {
  const auto tag = candidate.tags.find(owner_tag);
  return tag != candidate.tags.end() && tag->second == gateway_uid;
}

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

std::string names::backend_set(const service_port& backend) const {
  const auto identity = fmt::format("{}:{}", to_string(backend.service), backend.port);
  const auto room = longest_name - prefix_.size() - 1 - digest_length;
  return prefix_ + readable(backend.service.name, room) + "_" + digest(identity, digest_length);
}

route_tag tag_of(const object_key& route_key) {
  return digest("HTTPRoute/" + to_string(route_key), digest_length);
}

std::string rule_name(const object_key& route_key, std::size_t index) {
  const auto unique = fmt::format("{}{}_{}_", route_rule_prefix, tag_of(route_key), index);
  return unique + readable(route_key.name, longest_name - unique.size());
}

route_tag owner_of(const oci::routing_rule& rule) {
  return rule.name.starts_with(route_rule_prefix)
             ? rule.name.substr(route_rule_prefix.size(), digest_length)
             : route_tag{};
}

} // namespace troupe::rules
