#include "adapters/takeover/old_names.hpp"

#include <boost/crc.hpp>
#include <fmt/format.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <span>

namespace troupe::takeover::old_names {
namespace {

constexpr std::size_t longest_name = 32;

std::string checksum(const std::string& text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", crc.checksum());
}

std::string cleaned(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

/// A name that is too long loses its middle to a checksum of `raw`.
std::string fitted(const std::string& name, const std::string& raw) {
  if (name.size() <= longest_name)
    return name;
  const auto middle = checksum(raw);
  const auto room = longest_name - middle.size();
  const auto half = (name.size() - middle.size()) / 2;
  const auto head = half > room ? room / 2 : half;
  return name.substr(0, head) + middle + name.substr(name.size() - (room - head));
}

std::string set_name(const std::string& raw) {
  return fitted(raw, raw);
}

std::string rule_name_from(const std::string& raw) {
  return fitted(cleaned(raw), raw);
}

} // namespace

std::string default_set(const std::string& gateway_name) {
  return gateway_name + "-default";
}

choices backend_sets(const object_key& service, int port) {
  const auto without_port = service.ns + "-" + service.name;
  return {set_name(fmt::format("{}-{}", without_port, port)), set_name(without_port)};
}

std::string tls_route_set(const object_key& route_key, const std::string& listener_name) {
  return set_name(fmt::format("{}-{}-{}", route_key.ns, route_key.name, listener_name));
}

std::string network_set(const std::string& listener_name) {
  auto name = "bs_" + listener_name;
  std::ranges::replace(name, '-', '_');
  return name;
}

choices policies(const std::string& listener_name) {
  auto plain = listener_name + "_policy";
  if (plain.size() <= longest_name && cleaned(plain) == plain
      && std::isdigit(static_cast<unsigned char>(plain.front())) == 0)
    return {plain};
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(listener_name.data()), listener_name.size(),
         hash.data());
  const auto hashed =
      fmt::format("p_{:02x}_{}", fmt::join(std::span{hash}.first(8), ""), cleaned(plain));
  return {hashed.substr(0, longest_name), plain};
}

choices rules(const route_id& route, std::size_t index, const std::string& rule_name) {
  std::vector<std::string> parts{route.key.ns, route.key.name};
  if (route.kind == grpc_route::type.name)
    parts.insert(parts.begin(), "grpc");
  if (!rule_name.empty())
    parts.push_back(rule_name);
  auto identity = std::to_string(index);
  for (const auto& part : parts)
    identity += fmt::format(":{}:{}", part.size(), part);

  choices names{rule_name_from(
      fmt::format("p{:04}_{}_{}", index, checksum(identity), fmt::join(parts, "_")))};
  if (route.kind == http_route::type.name)
    names.push_back(rule_name_from(
        fmt::format("p{:04}_{}", index, fmt::join(std::span{parts}.subspan(1), "_"))));
  return names;
}

std::string certificate_prefix(const object_key& secret_key) {
  return fmt::format("{}-{}-rev-", secret_key.ns, secret_key.name);
}

} // namespace troupe::takeover::old_names
