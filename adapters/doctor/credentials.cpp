#include "adapters/doctor/credentials.hpp"

#include "adapters/oci/config_file.hpp"
#include "adapters/system/base64.hpp"
#include "adapters/system/first_of.hpp"

namespace troupe::doctor {
namespace {

/// Where the chart mounts the Secret.
const std::filesystem::path secret_folder = "/etc/oci";

principal user_in(const result<string_map>& profile) {
  if (!profile)
    return {};
  return {.user_id = find_or_empty(*profile, "user"),
          .tenancy_id = find_or_empty(*profile, "tenancy")};
}

principal own_user(const config::settings& given) {
  const auto content = read_file(oci::find_config_file(given.oci_config_file, process_environment));
  return user_in(content ? oci::parse_profile(*content, given.oci_profile) : content.error());
}

result<string_map> profile_in_secret(json::view data, const std::string& profile_name) {
  if (!data["config"])
    return failure{fault::rejected, "it has no key named config"};
  const auto content = from_base64(data["config"].text());
  auto profile = content ? oci::parse_profile(*content, profile_name) : content.error();
  if (!profile)
    return profile;
  const auto& written = find_or_empty(*profile, "key_file");
  const auto key_file = (secret_folder / written).lexically_normal();
  if (key_file.parent_path() != secret_folder || !data[key_file.filename().string()])
    return failure{
        fault::rejected,
        fmt::format("its config has key_file={}, which is not one of its keys", written)};
  return profile;
}

principal user_in_secret(findings& found, kubernetes_reader& api, const installation& installed) {
  const object_key key{installed.account.ns, installed.oci_secret};
  const auto secret = api.get({"api", "v1", "namespaces", key.ns, "secrets", key.name});
  const auto profile = secret
                           ? profile_in_secret(secret->root()["data"],
                                               find_or(installed.flags, "oci-profile", "DEFAULT"))
                           : secret.error();
  if (!secret && !secret.failed_with(fault::not_found))
    found.skip("Secret " + to_string(key), secret.error());
  else if (!profile)
    found.fail(
        fmt::format("the controller cannot sign in with Secret {}: {}", to_string(key),
                    profile.error().message),
        fmt::format("Make it from an OCI config file that says key_file=key.pem, and that key:\n"
                    "kubectl -n {} create secret generic {} --from-file=config --from-file=key.pem",
                    key.ns, key.name));
  return user_in(profile);
}

principal::type principal_type_of(config::oci_credentials auth) {
  if (auth == config::oci_credentials::config_file)
    return principal::type::user;
  return auth == config::oci_credentials::instance_principal ? principal::type::instance
                                                             : principal::type::workload;
}

principal::type installed_type(const installation& installed) {
  const auto& auth = find_or_empty(installed.flags, "oci-auth");
  const auto its_settings =
      config::resolve({.flags = auth.empty() ? string_map{} : string_map{{"oci-auth", auth}},
                       .variables = [](const std::string&) { return std::string{}; }});
  return its_settings ? principal_type_of(its_settings->oci_auth) : principal::type::user;
}

} // namespace

principal find_principal(findings& found, kubernetes_reader& api, const installation& installed,
                         const config::settings& given) {
  const auto own_type = principal_type_of(given.oci_auth);
  auto own = own_type == principal::type::user ? own_user(given) : principal{own_type};
  own.account = installed.account;
  if (!installed.deployment || installed.is_caller)
    return own;
  auto who = installed.oci_secret.empty() ? principal{installed_type(installed)}
                                          : user_in_secret(found, api, installed);
  who.account = installed.account;
  who.tenancy_id = first_of({who.tenancy_id, own.tenancy_id});
  who.is_caller = !who.user_id.empty() && who.user_id == own.user_id;
  return who;
}

bool can_sign_in(findings& found, oci_reader& cloud, const std::string& compartment_id) {
  // OCI checks the signature first, so a 400 or a 404 shows that it was good.
  const auto answer = cloud.try_reading(load_balancers_in(compartment_id, balancer::load_balancer));
  if (answer || answer.failed_with(fault::not_found) || answer.failed_with(fault::rejected))
    return true;
  if (!answer.failed_with(fault::denied))
    found.fail("OCI does not answer: " + to_string(answer.error()),
               "Check the region and HTTPS_PROXY, and that a NAT or service gateway leads to OCI's "
               "APIs on port 443.");
  else if (answer.error().code.empty())
    note_no_credentials(found, answer.error());
  else
    found.fail("OCI refuses the credentials: " + to_string(answer.error()),
               "Check the config file's tenancy, user and fingerprint against the API key in OCI's "
               "console, that a session "
               "token has not expired, and that the clock is right to within 5 minutes.");
  return false;
}

void note_no_credentials(findings& found, const failure& why) {
  found.fail(why.message, "Give doctor an OCI config file with --oci-config-file, or have it use "
                          "the controller's credentials:\n"
                          "helm test RELEASE -n NAMESPACE --logs");
}

std::string describe_sign_in(const principal& who, const installation& installed) {
  if (installed.is_caller)
    return "OCI accepts the controller's credentials";
  return fmt::format(
      "OCI accepts this machine's credentials{}; helm test tries the controller's own",
      who.is_caller && installed.deployment ? ", which are for the controller's user" : "");
}

} // namespace troupe::doctor
