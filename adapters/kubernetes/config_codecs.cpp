// GatewayConfig, and the ConfigMap that says the same in strings.

#include "adapters/kubernetes/gateway_codecs.hpp"
#include "adapters/kubernetes/grants_codec.hpp"
#include "adapters/system/system.hpp"
#include "adapters/system/x509.hpp"
#include "messages/kinds/config_map.hpp"

#include <yaml-cpp/yaml.h>

#include <charconv>

namespace troupe::kubernetes {
namespace {

using id_list = std::vector<std::string>;
using tags_by_namespace = std::map<std::string, string_map>;

/// Also bounds what YAML aliases can expand to.
constexpr std::size_t longest_value = 16 * std::size_t{1024};

/// Each key of a config, and the field that it sets.
template <class Visit>
void for_each_key(gateway_settings& settings, Visit visit) {
  visit("loadBalancerId", settings.load_balancer_id);
  visit("compartmentId", settings.compartment_id);
  visit("subnetIds", settings.subnet_ids);
  visit("isPrivate", settings.is_private);
  visit("minimumBandwidthInMbps", settings.minimum_mbps);
  visit("maximumBandwidthInMbps", settings.maximum_mbps);
  visit("networkSecurityGroupIds", settings.security_group_ids);
  visit("reservedIpIds", settings.reserved_ip_ids);
  visit("freeformTags", settings.freeform_tags);
  visit("definedTags", settings.defined_tags);
  visit("deletionPolicy", settings.on_deletion);
  visit("allowOverrides", settings.allows_overrides);
  visit("backendMode", settings.terms.backend_mode);
  visit("fallback", settings.terms.uses_fallback);
  visit("placement", settings.terms.placement);
  visit("limits", settings.terms.limits);
  visit("idleTimeoutSeconds", settings.terms.idle_timeouts);
}

void read(json::view from, std::string& into) {
  into = from.text();
}
void read(json::view from, id_list& into) {
  into = from.texts();
}
void read(json::view from, bool& into) {
  into = from.boolean();
}
void read(json::view from, int& into) {
  into = from.integer();
}
void read(json::view from, string_map& into) {
  into = from.text_map();
}

void read(json::view from, tags_by_namespace& into) {
  for (const auto& [name, tags] : from.members())
    into[name] = tags.text_map();
}

void read(json::view from, limit_overrides& into) {
  into = decode_numbers(from);
}

void fill_config(json::view source, gateway_config& into) {
  for_each_key(into.settings, [spec = source["spec"]](const char* key, auto& field) {
    if (spec[key])
      read(spec[key], field.emplace());
  });
  into.conditions = decode_conditions(source["status"]["conditions"]);
}

json::value encode_config_status(const gateway_config& subject) {
  return json::object{}.add("conditions", encode_conditions(subject.conditions));
}

const char* expected(const std::string& /*type*/) {
  return "one value";
}
const char* expected(const id_list& /*type*/) {
  return "a list, with commas or in YAML";
}
const char* expected(bool /*type*/) {
  return "true or false";
}
const char* expected(int /*type*/) {
  return "a whole number";
}
const char* expected(const string_map& /*type*/) {
  return "a YAML map of tags";
}
const char* expected(const tags_by_namespace& /*type*/) {
  return "a YAML map of maps of tags";
}
const char* expected(const limit_overrides& /*type*/) {
  return "a YAML map of whole numbers";
}

template <class T>
void read(const YAML::Node& from, T& into) {
  into = from.as<T>();
}

/// yaml-cpp would read a leading zero as octal.
void read(const YAML::Node& from, int& into) {
  const auto& text = from.Scalar();
  const auto* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, into) != std::from_chars_result{end, {}})
    throw YAML::BadConversion{from.Mark()};
}

void read(const YAML::Node& from, id_list& into) {
  into = from.IsScalar() ? split(from.Scalar(), ", \t\n") : from.as<id_list>();
}

void read(const YAML::Node& from, limit_overrides& into) {
  for (const auto& [key, value] : from.as<std::map<std::string, YAML::Node>>())
    read(value, into[key]);
}

template <class T>
std::string read_entry(const std::string& key, const std::string& text, std::optional<T>& field) {
  if (text.size() > longest_value)
    return key + " is longer than the limit of 16 KiB";
  try {
    if (const auto parsed = YAML::Load(text); !parsed.IsNull())
      read(parsed, field.emplace());
    return {};
  } catch (const YAML::Exception&) {
    return key + " must be " + expected(T{});
  }
}

void fill_config_map(json::view source, config_map& into) {
  auto data = source["data"].text_map();
  if (const auto bundle = data.find("ca.crt"); bundle != data.end())
    into.authorities = read_authorities(bundle->second);
  if (const auto grants = data.find(grants_key); grants != data.end())
    into.grants = decode_grants(grants->second);
  for_each_key(into.settings, [&](const char* key, auto& field) {
    const auto entry = data.extract(key);
    if (entry && into.settings_problem.empty())
      into.settings_problem = read_entry(key, entry.mapped(), field);
  });
  if (!data.empty())
    into.settings_problem = data.begin()->first + " is not a field of GatewayConfig";
}

} // namespace

std::map<std::string, int> decode_numbers(json::view source) {
  std::map<std::string, int> decoded;
  for (const auto& [key, number] : source.members())
    decoded[key] = number.integer();
  return decoded;
}

codec gateway_config_codec() {
  auto configs = codec_for<gateway_config>(fill_config);
  configs.encode_status = encoder(encode_config_status);
  return configs;
}

codec config_map_codec() {
  auto maps = codec_for<config_map>(fill_config_map);
  maps.encode_whole = [](const object& whole) {
    return json::object{}.add(
        "data", string_map{{grants_key,
                            encode_grants(static_cast<const config_map&>(whole).grants.value())}});
  };
  return maps;
}

} // namespace troupe::kubernetes
