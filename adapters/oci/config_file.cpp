#include "adapters/oci/config_file.hpp"

#include "adapters/system/spelling.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>
#include <ini.h>

#include <mutex>
#include <ranges>

namespace troupe::oci {
namespace {

namespace fs = std::filesystem;

using sections = std::map<std::string, string_map>;

/// As in Oracle's SDKs and CLI, letter case matters in a profile's name, and not in a key.
result<sections> parse_ini(const std::string& content) {
  static std::once_flag configured;
  std::call_once(configured, [] {
    // An indented key is a key, a pass phrase may hold a semicolon, and a path may be long.
    ini_allow_multiline = false;
    ini_allow_inline_comments = false;
    ini_max_line = 8192;
  });
  sections parsed;
  const auto store = [](void* into, const char* section, const char* key, const char* value) {
    (*static_cast<sections*>(into))[section][boost::to_lower_copy(std::string{key})] = value;
    return 1;
  };
  if (const int line = ini_parse_string(content.c_str(), store, &parsed); line != 0)
    return failure{fault::rejected,
                   fmt::format("line {} is neither [PROFILE] nor key=value", line)};
  return parsed;
}

failure missing_profile(const std::string& name, const sections& parsed) {
  for (const auto& [other, fields] : parsed)
    if (boost::iequals(other, name))
      return {fault::rejected,
              fmt::format("there is no such profile; letter case matters, and the file has [{}]",
                          other)};
  return {fault::rejected,
          "there is no such profile" + suggestion(name, views_of(parsed | std::views::keys))};
}

result<string_map> parse_profile(const std::string& content, const std::string& name) {
  auto parsed = parse_ini(content);
  if (!parsed)
    return parsed.error();
  if (!parsed->contains(name))
    return missing_profile(name, *parsed);
  auto fields = parsed->at(name);
  auto defaults = (*parsed)["DEFAULT"];
  // A profile chooses between a user's key and a session token, whichever [DEFAULT] uses.
  if (fields.contains("security_token_file"))
    defaults.erase("user");
  fields.merge(defaults);
  return fields;
}

/// A relative path starts from the config file's folder, so that the two can be mounted together.
fs::path path_in(const profile_location& where, const std::string& written) {
  return written.starts_with("~/") ? where.home / written.substr(2)
                                   : where.file.parent_path() / written;
}

result<std::string> key_id_of(string_map& fields, const profile_location& where) {
  if (fields["user"].empty() && !fields["security_token_file"].empty()) {
    const auto token = where.read(path_in(where, fields["security_token_file"]));
    if (!token)
      return failure{fault::rejected, "security_token_file: " + token.error().message};
    return "ST$" + trimmed(*token);
  }
  for (const auto* key : {"tenancy", "user", "fingerprint"})
    if (fields[key].empty())
      return failure{fault::rejected, std::string{key} + " is missing"};
  return fields["tenancy"] + "/" + fields["user"] + "/" + fields["fingerprint"];
}

result<private_key> key_of(string_map& fields, const profile_location& where) {
  if (fields["key_file"].empty())
    return failure{fault::rejected, "key_file is missing"};
  const auto pem = where.read(path_in(where, fields["key_file"]));
  const auto& phrase = fields["pass_phrase"].empty() ? fields["passphrase"] : fields["pass_phrase"];
  auto key = pem ? private_key::from_pem(*pem, phrase) : pem.error();
  if (!key)
    return failure{fault::rejected, "key_file: " + key.error().message};
  return key;
}

result<profile> assemble(const profile_location& where) {
  const auto content = where.read(where.file);
  auto fields = content ? parse_profile(*content, where.name) : content.error();
  if (!fields)
    return fields.error();
  const auto id = key_id_of(*fields, where);
  if (!id)
    return id.error();
  const auto key = key_of(*fields, where);
  if (!key)
    return key.error();
  return profile{(*fields)["region"], {*id, *key}, (*fields)["tenancy"], (*fields)["user"]};
}

} // namespace

fs::path find_config_file(const std::string& chosen, const environment& variables) {
  if (!chosen.empty())
    return chosen;
  const fs::path standard = variables("HOME") + "/.oci/config";
  std::error_code unreadable;
  const auto named = variables("OCI_CONFIG_FILE");
  return named.empty() || fs::exists(standard, unreadable) ? standard : fs::path{named};
}

result<profile> read_profile(const profile_location& where) {
  auto read = assemble(where);
  if (!read)
    return failure{fault::denied, fmt::format("OCI config {}, profile {}: {}", where.file.string(),
                                              where.name, read.error().message)};
  return read;
}

} // namespace troupe::oci
