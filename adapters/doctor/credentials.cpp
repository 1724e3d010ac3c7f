#include "adapters/doctor/credentials.hpp"

#include "adapters/oci/config_file.hpp"
#include "adapters/system/first_of.hpp"

namespace troupe::doctor {
namespace {

principal user_of(const result<oci::profile>& profile) {
  return profile ? principal{.user_id = profile->user_id, .tenancy_id = profile->tenancy_id}
                 : principal{};
}

principal own_user(const config::settings& given) {
  return user_of(
      oci::read_profile({oci::find_config_file(given.oci_config_file, process_environment),
                         given.oci_profile, process_environment("HOME")}));
}

void note_unusable_secret(findings& found, const object_key& key, const failure& why) {
  if (why.kind != fault::not_found && why.kind != fault::rejected)
    found.skip("Secret " + to_string(key), why);
  else
    found.fail(
        fmt::format("the controller cannot sign in with Secret {}: {}", to_string(key),
                    why.message),
        fmt::format("Make it from an OCI config file that says key_file=key.pem, and that key:\n"
                    "kubectl -n {} create secret generic {} --from-file=config --from-file=key.pem "
                    "--dry-run=client -o yaml | kubectl apply -f -",
                    key.ns, key.name));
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

principal find_principal(findings& found, const installation& installed,
                         const config::settings& given) {
  const auto own_type = principal_type_of(given.oci_auth);
  auto own = own_type == principal::type::user ? own_user(given) : principal{own_type};
  own.account = installed.account;
  if (!installed.deployment || installed.is_caller)
    return own;
  const auto& profile = installed.oci_profile;
  if (profile && !*profile)
    note_unusable_secret(found, {installed.account.ns, installed.oci_secret}, profile->error());
  auto who = profile ? user_of(*profile) : principal{installed_type(installed)};
  who.account = installed.account;
  who.tenancy_id = first_of({who.tenancy_id, own.tenancy_id});
  who.is_caller = !who.user_id.empty() && who.user_id == own.user_id;
  return who;
}

bool can_sign_in(findings& found, const installation& installed, oci_reader& cloud,
                 const std::string& compartment_id) {
  // OCI checks the signature first, so a 400 or a 404 shows that it was good.
  const auto answer = cloud.try_reading(load_balancers_in(compartment_id, balancer::load_balancer));
  if (answer || answer.failed_with(fault::not_found) || answer.failed_with(fault::rejected))
    return true;
  if (!answer.failed_with(fault::denied))
    found.fail("OCI does not answer: " + to_string(answer.error()),
               "Check the region and HTTPS_PROXY, and that a NAT or service gateway leads to OCI's "
               "APIs on port 443.");
  else if (answer.error().code.empty())
    note_no_credentials(found, installed, answer.error());
  else
    found.fail("OCI refuses the credentials: " + to_string(answer.error()),
               "Check the config file's tenancy, user and fingerprint against the API key in OCI's "
               "console, that a session "
               "token has not expired, and that the clock is right to within 5 minutes.");
  return false;
}

void note_no_credentials(findings& found, const installation& installed, const failure& why) {
  found.fail(
      why.message,
      installed.is_caller
          ? "For an API key, mend the Secret that oci.secretName names: its config must say "
            "key_file=key.pem. Workload "
            "identity needs an enhanced cluster, and an instance principal the metadata service."
          : fmt::format("Give doctor an OCI config file with --oci-config-file, or have it use the "
                        "controller's credentials:\n"
                        "helm test {} -n {} --logs",
                        installed.release, first_of({installed.account.ns, "troupe-system"})));
}

std::string describe_sign_in(const principal& who, const installation& installed) {
  if (installed.is_caller)
    return "OCI accepts the controller's credentials";
  return fmt::format(
      "OCI accepts this machine's credentials{}; helm test tries the controller's own",
      who.is_caller && installed.deployment ? ", which are for the controller's user" : "");
}

} // namespace troupe::doctor
