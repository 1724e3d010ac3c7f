#include "adapters/doctor/rbac.hpp"

#include "adapters/doctor/findings.hpp"
#include "adapters/doctor/permissions.hpp"

namespace troupe::doctor {
namespace {

json::object attributes_of(const permission& needed) {
  const auto path = split(needed.resource, "/");
  const auto dot = path.front().find('.');
  return json::object{}
      .add("namespace", needed.ns)
      .add("verb", needed.verb)
      .add("group", dot == std::string::npos ? "" : path.front().substr(dot + 1))
      .add("resource", path.front().substr(0, dot))
      .add("subresource", path.size() > 1 ? path.back() : "")
      .add("name", needed.name);
}

/// Anyone may ask about themselves, but only an administrator about another.
result<std::vector<permission>> find_denied(kubernetes_reader& api, const object_key& account,
                                            bool is_caller, const std::set<permission>& needed) {
  const std::vector<std::string> groups{"system:authenticated", "system:serviceaccounts",
                                        "system:serviceaccounts:" + account.ns};
  const auto review_of = [&](const permission& each) {
    return json::object{}.add(
        "spec", json::object{}
                    .add("resourceAttributes", attributes_of(each))
                    .add_if(!is_caller, "user",
                            fmt::format("system:serviceaccount:{}:{}", account.ns, account.name))
                    .add_if(!is_caller, "groups", json::array(groups)));
  };
  const auto answers = api.review({"apis", "authorization.k8s.io", "v1",
                                   is_caller ? "selfsubjectaccessreviews" : "subjectaccessreviews"},
                                  map_to_vector(needed, review_of));
  std::vector<permission> denied;
  auto answer = answers.begin();
  for (const auto& each : needed) {
    if (!*answer)
      return answer->error();
    if (!(*answer++)->root()["status"]["allowed"].boolean())
      denied.push_back(each);
  }
  return denied;
}

/// Such as "list, watch pods; update secrets named troupe-fallback in troupe-system".
std::string describe_permissions(const std::vector<permission>& all) {
  std::map<std::string, std::vector<std::string>> verbs;
  for (const auto& each : all)
    verbs[each.resource + (each.name.empty() ? "" : " named " + each.name)
          + (each.ns.empty() ? "" : " in " + each.ns)]
        .push_back(each.verb);
  return join(
      map_to_vector(verbs,
                    [](const auto& each) { return join(each.second, ", ") + " " + each.first; }),
      "; ");
}

void check_account(findings& found, kubernetes_reader& api, const installation& installed,
                   const object_key& account, const std::set<permission>& needed) {
  const auto denied = find_denied(api, account, installed.is_caller, needed);
  if (!denied)
    found.skip("the permissions of ServiceAccount " + to_string(account), denied.error());
  else if (!denied->empty())
    found.fail(fmt::format("ServiceAccount {} may not: {}", to_string(account),
                           describe_permissions(*denied)),
               "Grant it those, or bring back the chart's own roles:\n"
                   + installed.upgrade_command());
}

} // namespace

report check_rbac(kubernetes_reader& api, const installation& installed,
                  const config::settings& given) {
  findings found{"rbac"};
  check_account(found, api, installed, installed.account, controller_permissions(given));
  if (given.has_fallback != true || installed.is_caller)
    return found.or_pass("the controller has every permission that it needs");
  check_account(found, api, installed, {given.lease_namespace, given.fallback_service},
                proxy_permissions(given));
  return found.or_pass("the controller and the proxy have every permission that they need");
}

} // namespace troupe::doctor
