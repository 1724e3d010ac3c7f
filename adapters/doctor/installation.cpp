#include "adapters/doctor/installation.hpp"

#include "adapters/system/base64.hpp"
#include "adapters/system/first_of.hpp"

#include <array>

namespace troupe::doctor {
namespace {

constexpr std::array shared_settings{
    "controller-name", "network-controller-name", "resource-prefix",
    "take-over",       "enable-gateway",          "enable-ec2",
    "fallback",        "fallback-service",        "namespaces",
    "lease-name",      "lease-namespace",         "oci-region"};

object_key key_in(json::view source) {
  return {source["metadata"]["namespace"].text(), source["metadata"]["name"].text()};
}

/// The ServiceAccount that the caller has signed in as. A person has none.
result<object_key> caller_account(kubernetes_reader& api) {
  const auto answer =
      api.review({"apis", "authentication.k8s.io", "v1", "selfsubjectreviews"}, {{}}).front();
  if (!answer)
    return answer.error();
  const auto parts = split(answer->root()["status"]["userInfo"]["username"].text(), ":");
  const bool is_account = parts.size() == 4 && parts[0] == "system" && parts[1] == "serviceaccount";
  return is_account ? object_key{parts[2], parts[3]} : object_key{};
}

std::string release_of(json::view source) {
  return source["metadata"]["labels"]["app.kubernetes.io/instance"].text("RELEASE");
}

/// The caller's own, or else the one object with the chart's labels, or a null view if there is
/// none. The chart gives the Deployment and the account one name.
result<json::view> only_release_in(const json::document& list, const object_key& caller) {
  const auto items = list.root()["items"].items();
  if (const auto* const own = find_by(items, caller, key_in))
    return *own;
  if (items.size() <= 1)
    return items.empty() ? json::view{} : items.front();
  const auto describe = [](json::view each) { return release_of(each) + " in " + key_in(each).ns; };
  return failure{fault::rejected,
                 fmt::format("there are several releases ({}); choose one with "
                             "--namespace or --release",
                             join(map_to_vector(items, describe), ", ")),
                 several_releases};
}

result<json::document> list_releases(kubernetes_reader& api, kubernetes_reader::path group,
                                     const std::string& plural, const release_filter& wanted) {
  if (!wanted.ns.empty())
    append(group, {"namespaces", wanted.ns});
  group.push_back(plural);
  return api.get(
      group, {{"labelSelector",
               "app.kubernetes.io/name=troupe"
                   + (wanted.name.empty() ? "" : ",app.kubernetes.io/instance=" + wanted.name)}});
}

/// The chart writes each flag as `--name=value`.
string_map flags_in(json::view container) {
  string_map flags;
  for (const auto& word : container["args"].texts())
    if (const auto equals = word.find('='); word.starts_with("--") && equals != std::string::npos)
      flags[word.substr(2, equals - 2)] = word.substr(equals + 1);
  return flags;
}

installation from_deployment(json::view deployment) {
  const auto key = key_in(deployment);
  const auto spec = deployment["spec"]["template"]["spec"];
  installation found{.account = {key.ns, spec["serviceAccountName"].text("default")},
                     .deployment = key,
                     .release = release_of(deployment)};
  for (const auto& container : spec["containers"].items())
    if (container["name"].text() == "troupe")
      found.flags = flags_in(container);
  for (const auto& volume : spec["volumes"].items())
    if (volume["name"].text() == "oci")
      found.oci_secret = volume["secret"]["secretName"].text();
  return found;
}

/// The controller may not list Deployments or ServiceAccounts, and one that runs outside the
/// cluster has no Deployment.
result<installation> find_release(kubernetes_reader& api, const release_filter& wanted,
                                  const object_key& caller) {
  const auto deployments = list_releases(api, {"apis", "apps", "v1"}, "deployments", wanted);
  const auto deployment = deployments ? only_release_in(*deployments, caller) : deployments.error();
  if (deployment && *deployment)
    return from_deployment(*deployment);
  const auto accounts = list_releases(api, {"api", "v1"}, "serviceaccounts", wanted);
  if (accounts.failed_with(fault::denied) && !caller.name.empty())
    return installation{.account = caller};
  if (!deployment)
    return deployment.error();
  const auto account = accounts ? only_release_in(*accounts, caller) : accounts.error();
  if (!account)
    return account.error();
  if (!*account)
    return installation{};
  // The chart names the Lease and the proxy after the account.
  const auto key = key_in(*account);
  return installation{
      .account = key,
      .flags = {{"lease-name", key.name}, {"fallback-service", key.name + "-fallback"}},
      .release = release_of(*account)};
}

/// Reads the profile as the controller does, from the files that the Secret becomes.
result<oci::profile> read_mounted_profile(kubernetes_reader& api, const installation& installed) {
  const std::filesystem::path folder = "/etc/oci";
  const auto secret =
      api.get({"api", "v1", "namespaces", installed.account.ns, "secrets", installed.oci_secret});
  if (!secret)
    return secret.error();
  const auto read = [&](const std::filesystem::path& path) -> result<std::string> {
    const auto content =
        secret->root()["data"][path.lexically_normal().lexically_relative(folder).string()];
    if (!content)
      return failure{fault::rejected, path.string() + " is not one of the Secret's files"};
    return from_base64(content.text());
  };
  const auto profile = oci::read_profile(
      {folder / "config", find_or(installed.flags, "oci-profile", "DEFAULT"), "~", read});
  return profile ? profile : failure{fault::rejected, profile.error().message};
}

} // namespace

std::string installation::upgrade_command() const {
  return fmt::format("helm upgrade {} helm/ -n {} --reset-then-reuse-values --force-conflicts",
                     release, first_of({account.ns, "troupe-system"}));
}

std::string installation::shared_setting(const std::string& name) const {
  if (!contains(shared_settings, name))
    return {};
  if (flags.contains(name))
    return flags.at(name);
  if (name == "oci-region" && oci_profile && *oci_profile)
    return (*oci_profile)->region;
  return name == "lease-namespace" ? account.ns : "";
}

result<installation> find_installation(kubernetes_reader& api, const release_filter& wanted) {
  const auto caller = caller_account(api);
  if (!caller)
    return caller.error();
  auto found = find_release(api, wanted, *caller);
  if (!found)
    return found;
  found->is_caller = !caller->name.empty() && found->account == *caller;
  if (!found->oci_secret.empty())
    found->oci_profile = read_mounted_profile(api, *found);
  return found;
}

} // namespace troupe::doctor
