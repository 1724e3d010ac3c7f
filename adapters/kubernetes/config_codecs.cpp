// GatewayConfig, and the ConfigMap that says the same in strings.

#include "adapters/kubernetes/gateway_codecs.hpp"
#include "adapters/kubernetes/grants_codec.hpp"
#include "adapters/system/system.hpp"
#include "adapters/system/x509.hpp"
#include "adapters/yaml/field.hpp"
#include "adapters/yaml/parsers.hpp"
#include "messages/base/numbers.hpp"
#include "messages/kinds/config_map.hpp"
#include "messages/kinds/gateway_config_fields.hpp"

namespace troupe::kubernetes {
namespace {

using id_list = std::vector<std::string>;
using tags_by_namespace = std::map<std::string, string_map>;

constexpr std::size_t longest_value = 16 * std::size_t{1024};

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
  const auto read_field = [spec = source["spec"]](const config_field& field, auto& value) {
    if (spec[field.key])
      read(spec[field.key], value.emplace());
  };
  for_each_config_field(read_field, into.settings);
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

void read(const yaml::field& from, std::string& into) {
  into = from.as_text();
}

void read(const yaml::field& from, bool& into) {
  into = from.as_boolean();
}

/// A leading zero does not make a number octal here.
void read(const yaml::field& from, int& into) {
  const auto number = parse_number<int>(from.as_text());
  if (!number)
    from.reject("must be a whole number");
  into = *number;
}

void read(const yaml::field& from, id_list& into) {
  if (from.is(yaml::node::shape::string))
    into = split(from.text(), ", \t\n");
  else
    for (const auto& item : from.as_list())
      into.push_back(item.as_text());
}

template <class T>
void read(const yaml::field& from, std::map<std::string, T>& into) {
  for (const auto& [key, value] : from.as_map())
    read(value, into[key]);
}

template <class T>
std::string read_entry(const std::string& key, const std::string& text, std::optional<T>& field) {
  if (text.size() > longest_value)
    return key + " is longer than the limit of 16 KiB";
  try {
    const auto documents = yaml::parse_yaml(text, yaml::scalars::as_written);
    if (!documents.empty() && yaml::field{documents.front()})
      read(yaml::field{documents.front()}, field.emplace());
    return {};
  } catch (const yaml::bad_input&) {
    return key + " must be " + expected(T{});
  }
}

void fill_config_map(json::view source, config_map& into) {
  auto data = source["data"].text_map();
  if (const auto bundle = data.find("ca.crt"); bundle != data.end())
    into.authorities = read_authorities(bundle->second);
  if (const auto grants = data.find(grants_key); grants != data.end())
    into.grants = decode_grants(grants->second);
  const auto read_field = [&](const config_field& field, auto& value) {
    const auto entry = data.extract(std::string{field.key});
    if (entry && into.settings_rejection.empty())
      into.settings_rejection = read_entry(entry.key(), entry.mapped(), value);
  };
  for_each_config_field(read_field, into.settings);
  if (!data.empty())
    into.settings_rejection = data.begin()->first + " is not a field of GatewayConfig";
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
