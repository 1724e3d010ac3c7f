#include "adapters/aws/credentials.hpp"

#include "adapters/aws/query.hpp"
#include "adapters/system/first_of.hpp"

#include <set>

namespace troupe::aws {
namespace {

access_key key_in(const environment& variables) {
  return {variables("AWS_ACCESS_KEY_ID"), variables("AWS_SECRET_ACCESS_KEY"),
          variables("AWS_SESSION_TOKEN")};
}

access_key key_in(const section& profile) {
  return {profile["aws_access_key_id"], profile["aws_secret_access_key"],
          profile["aws_session_token"]};
}

bool is_begun(const access_key& key) {
  return !key.id.empty() || !key.secret.empty();
}

role role_in(const section& profile) {
  return {profile["role_arn"], profile["role_session_name"], profile["external_id"],
          profile["duration_seconds"]};
}

bool uses_sso(const section& profile) {
  return !first_of({profile["sso_session"], profile["sso_start_url"], profile["sso_account_id"]})
              .empty();
}

bool names_credentials(const section& profile) {
  return is_begun(key_in(profile)) || uses_sso(profile)
         || !first_of({profile["role_arn"], profile["source_profile"], profile["credential_source"],
                       profile["web_identity_token_file"], profile["credential_process"],
                       profile["login_session"]})
                 .empty();
}

task<result<issued_key>> rejected(std::string why) {
  co_return failure{fault::denied, std::move(why)};
}

/// A profile that yields a key, and the roles to assume with it in turn.
struct role_chain {
  section origin;
  std::vector<role> roles;
};

result<role_chain> follow_source_profiles(const shared_config& config) {
  std::vector<role> roles;
  std::set<std::string> seen;
  for (auto name = config.chosen_name;;) {
    if (!config.profiles.contains(name))
      return failure{fault::denied, "there is no profile named " + name};
    const auto& profile = config.profiles.at(name);
    // A source's own key ends the chain, which is how a profile can be its own source.
    if (!seen.empty() && is_begun(key_in(profile)))
      return role_chain{profile, roles};
    if (!seen.insert(name).second)
      return failure{fault::denied, "source_profile leads back to " + name};
    if (!profile["mfa_serial"].empty() && !profile["role_arn"].empty())
      return failure{fault::denied, "mfa_serial is not supported"};

    const auto source = profile["source_profile"];
    const bool needs_role = !source.empty() || !profile["credential_source"].empty();
    if (needs_role && profile["role_arn"].empty())
      return failure{fault::denied, "role_arn is missing from " + name};
    const bool is_web_identity =
        !needs_role && !is_begun(key_in(profile)) && !profile["web_identity_token_file"].empty();
    if (!profile["role_arn"].empty() && !is_web_identity)
      roles.insert(roles.begin(), role_in(profile));
    if (source.empty())
      return role_chain{profile, roles};
    name = source;
  }
}

task<result<issued_key>> from_named_source(const host_environment& around,
                                           const std::string& name) {
  if (name == "Environment")
    return from_settings(key_in(around.variables));
  if (name == "EcsContainer")
    return from_container(around);
  if (name == "Ec2InstanceMetadata")
    return from_instance_role(around);
  return rejected("credential_source must be Environment, EcsContainer or Ec2InstanceMetadata");
}

task<result<issued_key>> from_origin(const host_environment& around, const std::string& sts_region,
                                     const section& profile) {
  if (is_begun(key_in(profile)))
    return from_settings(key_in(profile));
  if (const auto source = profile["credential_source"]; !source.empty())
    return from_named_source(around, source);
  if (const auto file = profile["web_identity_token_file"]; !file.empty())
    return from_web_identity(around, sts_region, role_in(profile), file);
  if (uses_sso(profile) || !profile["login_session"].empty())
    return rejected("SSO and login_session are not supported; use credential_process with "
                    "`aws configure export-credentials`");
  if (const auto command_line = profile["credential_process"]; !command_line.empty())
    return from_process(command_line);
  return rejected("it leads to no key");
}

task<result<issued_key>> from_profile(const host_environment& around, std::string sts_region,
                                      shared_config config) {
  const auto chain = follow_source_profiles(config);
  if (!chain)
    co_return chain.error();
  auto issued = co_await from_origin(around, sts_region, chain->origin);
  for (const auto& next : chain->roles) {
    if (!issued)
      break;
    issued = co_await assume_role(around, sts_region, next, issued->value);
  }
  co_return issued;
}

bool has_container_endpoint(const environment& variables) {
  return !variables("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI").empty()
         || !variables("AWS_CONTAINER_CREDENTIALS_FULL_URI").empty();
}

} // namespace

task<result<issued_key>> credential_chain::fetch(std::string sts_region) {
  auto issued = co_await from_first_source(std::move(sts_region));
  if (issued)
    co_return issued;
  auto why = before_sending("no credentials", issued.error());
  if (why.kind != fault::unreachable && why.kind != fault::throttled)
    why.kind = fault::denied;
  why.code = first_of({why.code, "NoCredentials"});
  co_return why;
}

task<result<issued_key>> credential_chain::from_first_source(std::string sts_region) {
  const auto& variables = around_->variables;
  if (is_begun(key_in(variables)))
    co_return co_await from_settings(key_in(variables));
  if (const auto file = variables("AWS_WEB_IDENTITY_TOKEN_FILE"); !file.empty()) {
    const role wanted{variables("AWS_ROLE_ARN"), variables("AWS_ROLE_SESSION_NAME")};
    co_return co_await from_web_identity(*around_, sts_region, wanted, file);
  }

  const auto config = shared_config::read(variables);
  if (!config)
    co_return config.error();
  has_used_profile_ = has_used_profile_ || names_credentials(config->chosen());
  const bool is_missing =
      !variables("AWS_PROFILE").empty() && !config->profiles.contains(config->chosen_name);
  if (has_used_profile_ || is_missing) {
    const auto issued = co_await from_profile(*around_, sts_region, *config);
    co_return issued ? issued : before_sending("profile " + config->chosen_name, issued.error());
  }

  if (has_container_endpoint(variables))
    co_return co_await from_container(*around_);
  const auto issued = co_await from_instance_role(*around_);
  co_return issued ? issued
                   : before_sending("none in the environment or a profile", issued.error());
}

} // namespace troupe::aws
