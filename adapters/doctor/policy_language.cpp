#include "adapters/doctor/policy_language.hpp"

#include "adapters/system/system.hpp"
#include "messages/base/http_text.hpp"
#include <array>
#include <span>

namespace troupe::doctor {
namespace {

constexpr std::array iam_verbs{"inspect", "read", "use", "manage"};

/// The members of each family that bear on Troupe.
const std::map<std::string, std::set<std::string>> families{
    {"virtual-network-family",
     {"vcns", "subnets", "vnics", "private-ips", "public-ips", "security-lists",
      "network-security-groups"}},
    {"waf-family", {"web-app-firewall", "waf-policy"}},
    {"logging-family", {"log-groups"}},
    {"leaf-certificate-family",
     {"leaf-certificates", "leaf-certificate-bundles", "certificate-associations", "cabundles",
      "cabundle-associations"}},
    {"certificate-authority-family", {"cabundles", "cabundle-associations"}}};

/// `Allow SUBJECT to VERB TYPE in LOCATION where CONDITION`, in lower case and without quotes.
struct statement {
  std::string subject;
  std::string action;
  std::string location;
  std::string condition;
};

/// What comes before the first `separator`, and what comes after.
std::pair<std::string, std::string> cut_at(const std::string& text, std::string_view separator) {
  const auto at = text.find(separator);
  if (at == std::string::npos)
    return {trimmed(text), ""};
  return {trimmed(text.substr(0, at)), trimmed(text.substr(at + separator.size()))};
}

std::optional<statement> parse_statement(const std::string& text) {
  auto plain = to_lower(join(split(text, " \t\r\n"), " "));
  std::erase_if(plain, [](char each) { return each == '\'' || each == '"'; });
  const auto [effect, rest] = cut_at(plain, " ");
  if (effect != "allow")
    return std::nullopt;
  const auto [unconditional, condition] = cut_at(rest, " where ");
  // A group's name may hold either word, and what follows it does not.
  const auto to = unconditional.rfind(" to ");
  if (to == std::string::npos)
    return std::nullopt;
  const auto [action, location] = cut_at(unconditional.substr(to + 4), " in ");
  return statement{unconditional.substr(0, to), action, location, condition};
}

/// `written` is a name, which may follow its identity domain's, or `id` and an OCID.
bool is_among(const std::string& written, const string_map& groups) {
  const auto name = written.substr(written.find('/') + 1);
  return std::ranges::any_of(groups, [&](const auto& each) {
    return name == to_lower(each.first) || written.ends_with(to_lower(each.second));
  });
}

granted granted_if(bool holds) {
  return holds ? granted::yes : granted::no;
}

granted covers_principal(const std::string& subject, const principal& who) {
  const auto [kind, names] = cut_at(subject, " ");
  if (kind == "dynamic-group")
    return who.is == principal::type::instance ? granted::perhaps : granted::no;
  if (kind != "group" || who.is != principal::type::user)
    return granted_if(kind == "any-user" || kind == "any-group");
  if (!who.groups)
    return granted::perhaps;
  return granted_if(std::ranges::any_of(
      split(names, ","), [&](const auto& each) { return is_among(each, *who.groups); }));
}

/// A path of names starts below the policy's own compartment, or is that compartment's name.
bool covers_compartment(const std::string& location,
                        std::span<const policy_scope> from_policy_down) {
  const auto [kind, place] = cut_at(location, " ");
  if (kind == "tenancy")
    return true;
  if (place.starts_with("id "))
    return std::ranges::any_of(
        from_policy_down, [&](const auto& each) { return to_lower(each.id) == place.substr(3); });
  const auto path = split(place, ":");
  const auto names =
      map_to_vector(from_policy_down, [](const auto& each) { return to_lower(each.name); });
  return place == names.front()
         || (!path.empty() && path.size() < names.size()
             && std::equal(path.begin(), path.end(), names.begin() + 1));
}

/// Unset if it is not known whether the variable has that value.
std::optional<bool> has_value(const std::string& variable, const std::string& value,
                              const principal& who) {
  constexpr std::array types{"user", "instance", "workload"};
  const std::string type = types.at(static_cast<std::size_t>(who.is));
  const bool is_workload = who.is == principal::type::workload;
  if (variable == "request.principal.type")
    return value == type;
  if (variable == "request.principal.namespace")
    return is_workload && value == who.account.ns;
  if (variable == "request.principal.service_account")
    return is_workload && value == who.account.name;
  if (variable == "request.principal.id" && !who.user_id.empty())
    return value == to_lower(who.user_id);
  // An OCID at least names the type of its resource.
  if ((variable == "request.principal.id" && !value.starts_with("ocid1." + type))
      || (variable == "request.principal.cluster_id"
          && !(is_workload && value.starts_with("ocid1."))))
    return false;
  return std::nullopt;
}

granted holds_term(const std::string& term, const principal& who) {
  const bool is_negated = term.find("!=") != std::string::npos;
  const auto [variable, value] = cut_at(term, is_negated ? "!=" : "=");
  const bool is_pattern = value.starts_with('/');
  const auto matches = is_pattern ? std::nullopt : has_value(variable, value, who);
  return matches ? granted_if(*matches != is_negated) : granted::perhaps;
}

granted holds(const std::string& condition, const principal& who) {
  auto terms = split(condition, "{},");
  if (std::ranges::count(condition, '{') > 1)
    return granted::perhaps;
  const bool needs_one = std::erase(terms, "any") > 0;
  std::erase(terms, "all");
  const auto results =
      map_to_set(terms, [&](const std::string& term) { return holds_term(term, who); });
  if (results.empty())
    return granted::yes;
  return needs_one ? *results.rbegin() : *results.begin();
}

/// A permission is named after its type, as LOAD_BALANCER_CREATE is after `load-balancers`.
bool names_permission_of(const std::string& permissions, const std::string& resource_type) {
  auto types = find_or_empty(families, resource_type);
  types.insert(resource_type);
  return std::ranges::any_of(types, [&](std::string type) {
    std::ranges::replace(type, '-', '_');
    return permissions.find(type.substr(0, type.size() - 1)) != std::string::npos;
  });
}

granted granted_by(const std::string& action, const grant& wanted) {
  if (action.starts_with('{'))
    return names_permission_of(action, wanted.resource_type) ? granted::partly : granted::no;
  const auto [verb, type] = cut_at(action, " ");
  const auto* const strongest = std::ranges::find(iam_verbs, verb);
  if (strongest == iam_verbs.end() || strongest - iam_verbs.begin() < static_cast<int>(wanted.verb))
    return granted::no;
  if (type == wanted.resource_type || type == "all-resources"
      || find_or_empty(families, type).contains(wanted.resource_type))
    return granted::yes;
  return find_or_empty(families, wanted.resource_type).contains(type) ? granted::partly
                                                                      : granted::no;
}

} // namespace

ruling rule_on(const grant& wanted, const principal& who,
               const std::vector<policy_scope>& ancestry) {
  ruling best;
  for (std::span rest{ancestry}; !rest.empty(); rest = rest.subspan(1))
    for (const auto& text : rest.front().statements) {
      const auto read = parse_statement(text);
      if (!read || !covers_compartment(read->location, rest))
        continue;
      const auto extent = std::min({covers_principal(read->subject, who),
                                    holds(read->condition, who), granted_by(read->action, wanted)});
      if (extent > best.extent)
        best = {extent, text};
    }
  return best;
}

std::string to_string(const grant& wanted) {
  const auto& id = wanted.compartment_id;
  return fmt::format(
      "{} {} in {}", iam_verbs.at(static_cast<std::size_t>(wanted.verb)), wanted.resource_type,
      id.empty() || id.starts_with("ocid1.tenancy.") ? "tenancy" : "compartment id " + id);
}

std::string statement_for(const grant& wanted, const principal& who) {
  if (who.is == principal::type::workload)
    return fmt::format(
        "Allow any-user to {} where all {{request.principal.type = 'workload', "
        "request.principal.cluster_id = 'CLUSTER_OCID', request.principal.namespace = '{}', "
        "request.principal.service_account = '{}'}}",
        to_string(wanted), who.account.ns, who.account.name);
  if (who.is == principal::type::instance)
    return "Allow dynamic-group NODES_GROUP to " + to_string(wanted);
  const bool has_one_group = who.groups && who.groups->size() == 1;
  return fmt::format("Allow group {} to {}",
                     has_one_group ? "id " + who.groups->begin()->second : "TROUPE_GROUP",
                     to_string(wanted));
}

} // namespace troupe::doctor
