#include "actors/rules/observed/names.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/core/hostnames.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

constexpr std::size_t longest_name = 32;
constexpr std::size_t longest_hostname_name = 16;
/// 60 bits: too many for one tenant to find a name that collides with another's.
constexpr std::size_t digest_length = 12;
constexpr std::string_view route_rule_prefix = "r_";
constexpr std::string_view suspension_prefix = "suspended_";

route_tag tag_after(std::string_view prefix, const std::string& name) {
  return name.starts_with(prefix) ? name.substr(prefix.size(), digest_length) : route_tag{};
}

/// The start of a Kubernetes name, in the characters that every OCI name allows.
std::string readable(std::string name, std::size_t room) {
  name.resize(std::min(name.size(), room));
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == '.'; }, '_');
  return name;
}

} // namespace

names names::on(balancer type) const {
  auto other = *this;
  other.type_ = type;
  return other;
}

std::string names::holder_tag() const {
  return prefix_ == names{}.prefix_ ? "troupe-cluster"
                                    : "troupe-cluster-" + prefix_.substr(0, prefix_.size() - 1);
}

std::string names::labelled(const std::string& label, const std::string& identity) const {
  const auto room = longest_name - prefix_.size() - 1 - digest_length;
  return prefix_ + readable(label, room) + "_" + digest(identity, digest_length);
}

std::string names::backend_set(const service_port& backend, bool uses_tls) const {
  return labelled(backend.service.name, fmt::format("{}:{}{}", to_string(backend.service),
                                                    backend.port, uses_tls ? " tls" : ""));
}

std::string names::backend_set(const backend_group& group) const {
  if (group.identity.empty())
    return backend_set(group.members.front().target, group.tls != nullptr);
  const auto route_name = group.identity.substr(0, group.identity.find(' '));
  return labelled(route_name, group.identity + (group.tls ? " tls" : ""));
}

std::string names::for_listener(const listen_point& point) const {
  if (is_for_network())
    return fmt::format("{}port_{}", prefix_, point.port);
  return point.hostname.empty() ? for_port(point.port)
                                : labelled(std::to_string(point.port), point.hostname);
}

bool names::is_on_port(const std::string& name, int port) const {
  return name == for_listener({port}) || name.starts_with(fmt::format("{}{}_", prefix_, port));
}

std::string names::hostname(const std::string& text) const {
  return prefix_ + digest(text, longest_hostname_name - prefix_.size());
}

std::string names::long_hostname(const std::string& text) const {
  return labelled(is_wildcard(text) ? "any" + text.substr(1) : text, text);
}

std::string names::certificate_stem(const object_key& secret_key,
                                    const std::string& client_authorities) const {
  return labelled(secret_key.name, to_string(secret_key) + " " + client_authorities);
}

std::string names::client_certificate(const host_certificate& shown) const {
  return shown.keys ? certificate_name(certificate_stem(shown.secret_key, ""), shown.keys->chain)
                    : "";
}

std::string names::authority_bundle(const std::string& pem) const {
  return labelled("ca", pem);
}

std::string certificate_name(const std::string& stem, const std::string& chain) {
  return stem + "_" + digest(chain, digest_length);
}

std::string stem_of(const std::string& certificate_name) {
  return certificate_name.substr(0, certificate_name.rfind('_'));
}

route_tag tag_of(const route_id& route) {
  return digest(fmt::format("{}/{}", route.kind, to_string(route.key)), digest_length);
}

std::string rule_name(const route_id& route, std::size_t index, bool is_granted) {
  const auto unique =
      fmt::format("{}{}_{}{}_", route_rule_prefix, tag_of(route), is_granted ? "g" : "", index);
  return unique + readable(route.key.name, longest_name - unique.size());
}

bool is_granted(const oci::routing_rule& rule) {
  return rule.name.starts_with(fmt::format("{}{}_g", route_rule_prefix, owner_of(rule)));
}

std::string guard_prefix_for(const route_tag& route) {
  return "refused_" + route + "_";
}

std::string suspension_prefix_for(const route_tag& route) {
  return fmt::format("{}{}_", suspension_prefix, route);
}

route_tag suspended_route_of(const oci::routing_rule& rule) {
  return tag_after(suspension_prefix, rule.name);
}

route_tag owner_of(const oci::routing_rule& rule) {
  return tag_after(route_rule_prefix, rule.name);
}

} // namespace troupe::rules
