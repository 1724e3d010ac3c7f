#include "adapters/doctor/iam.hpp"

#include "adapters/doctor/findings.hpp"
#include "adapters/doctor/iam_needs.hpp"
#include "adapters/system/first_of.hpp"

namespace troupe::doctor {
namespace {

/// OCI nests compartments six deep.
constexpr std::size_t deepest_ancestry = 7;

struct compartment {
  std::string name;
  /// Empty for the tenancy.
  std::string parent_id;
  std::string state;
};

result<compartment> read_compartment(oci_reader& cloud, const std::string& id) {
  return cloud.get(
      {oci::api_name::identity, {"compartments", id}}, +[](json::view source) {
        return compartment{source["name"].text(), source["compartmentId"].text(),
                           source["lifecycleState"].text()};
      });
}

/// OCI answers alike for what is not there and for what may not be seen. But whoever may see the
/// tenancy may see every compartment.
bool is_surely_gone(const tenancy& in, const std::string& id) {
  if (id.empty())
    return false;
  const auto found = read_compartment(in.cloud, id);
  if (found)
    return found->state != "ACTIVE";
  return found.failed_with(fault::not_found) && !in.who.tenancy_id.empty()
         && read_compartment(in.cloud, in.who.tenancy_id);
}

result<std::vector<policy_scope>> read_ancestry(oci_reader& cloud, std::string id) {
  std::vector<policy_scope> ancestry;
  while (!id.empty() && ancestry.size() < deepest_ancestry) {
    const auto found = read_compartment(cloud, id);
    const auto policies =
        found ? cloud.list(
                    {oci::api_name::identity, {"policies"}, {{"compartmentId", id}}},
                    +[](json::view policy) { return policy["statements"].texts(); })
              : found.error();
    if (!policies)
      return policies.error();
    auto& scope = *ancestry.insert(ancestry.begin(), {id, found->name});
    for (const auto& statements : *policies)
      append(scope.statements, statements);
    id = found->parent_id;
  }
  return ancestry;
}

/// A caller who has just read the policies is allowed to. If no statement seems to say so, they
/// hold something that `rule_on` does not follow.
result<ruling> read_grant(const tenancy& in, const grant& wanted) {
  const auto ancestry =
      read_ancestry(in.cloud, first_of({wanted.compartment_id, first_compartment(in.sites)}));
  if (!ancestry || ancestry->empty())
    return ancestry ? failure{fault::not_found, "no config names a compartment"} : ancestry.error();
  if (in.who.is_caller
      && rule_on({iam_verb::inspect, "policies"}, in.who, *ancestry).extent == granted::no)
    return failure{fault::unavailable, "they allow more than doctor can make out"};
  const auto ruled = rule_on(wanted, in.who, *ancestry);
  // Every tenancy lets some group do everything.
  if (ruled.extent == granted::perhaps && in.who.is == principal::type::user && !in.who.groups)
    return failure{fault::denied, "the user's groups are not known"};
  return ruled;
}

std::string remedy_for(const iam_need& need, const principal& who) {
  return fmt::format(
      "Add this statement to a policy{}:\n{}",
      need.is_compartment_guessed ? ", with the resource's own compartment if that is another" : "",
      statement_for(need.wanted, who));
}

void note_unread_policies(findings& found, const std::vector<std::string>& unproven,
                          const failure& why, const principal& who) {
  std::vector<std::string> types{"compartments", "policies"};
  if (who.is == principal::type::user)
    append(types, {"users", "groups"});
  found.add(
      verdict::skip,
      fmt::format("{} cannot tell whether the controller may {} ({})",
                  who.is_caller ? "reads are allowed, but doctor" : "doctor", join(unproven, "; "),
                  why.message),
      "Run doctor as an administrator of the tenancy, or let the controller read the policies:\n"
          + join(map_to_vector(types,
                               [&](const std::string& type) {
                                 return statement_for({iam_verb::inspect, type}, who);
                               }),
                 "\n"));
}

void note_ruling(findings& found, const iam_need& need, const ruling& ruled, const principal& who) {
  const auto action = to_string(need.wanted);
  const auto missing = fmt::format("{}, which it needs for {}", action, need.purpose);
  if (ruled.extent == granted::yes)
    found.add(verdict::pass, "a statement lets the controller " + action);
  else if (ruled.extent == granted::perhaps)
    found.add(verdict::pass,
              fmt::format("the controller may {}, provided that this is meant for it: {}", action,
                          ruled.statement));
  else if (ruled.extent == granted::partly)
    found.warn("the statements let the controller only in part " + missing, remedy_for(need, who));
  else
    found.add(need.is_compartment_guessed || need.is_optional ? verdict::warn : verdict::fail,
              "no statement lets the controller " + missing, remedy_for(need, who));
}

void check_compartment(findings& found, const tenancy& in, const site& place) {
  const auto& id = *place.settings.compartment_id;
  const auto read = read_compartment(in.cloud, id);
  const auto listed = in.cloud.try_reading(load_balancers_in(id, place.settings.type));
  const std::string remedy =
      "Set compartmentId to a compartment's OCID, from Identity, Compartments in OCI's console.";
  if (is_surely_gone(in, id))
    found.fail(fmt::format("compartment {} {}", id, read ? "is " + read->state : "does not exist"),
               remedy);
  else if (!read && listed.failed_with(fault::not_found) && in.who.is_caller)
    found.fail(fmt::format(
                   "compartment {} does not exist, or no policy lets these credentials see it", id),
               remedy + " If it is right, add the statement that the iam check gives.");
  else if (!read && !listed)
    found.skip("compartment " + id, listed.error());
}

} // namespace

principal with_groups(oci_reader& cloud, principal who) {
  if (who.user_id.empty())
    return who;
  const auto ids = cloud.list(
      {oci::api_name::identity,
       {"userGroupMemberships"},
       {{"compartmentId", who.tenancy_id}, {"userId", who.user_id}}},
      +[](json::view membership) { return membership["groupId"].text(); });
  // A user of another identity domain than the default seems to have none, and cannot be read.
  if (!ids
      || (ids->empty() && !cloud.try_reading({oci::api_name::identity, {"users", who.user_id}})))
    return who;
  string_map groups;
  for (const auto& id : *ids) {
    const auto name = cloud.get(
        {oci::api_name::identity, {"groups", id}},
        +[](json::view group) { return group["name"].text(); });
    if (!name)
      return who;
    groups[*name] = id;
  }
  who.groups = groups;
  return who;
}

report check_compartments(const tenancy& in) {
  findings found{"compartment"};
  std::set<std::string> ids;
  for (const auto& each : in.sites)
    if (each.settings.compartment_id && ids.insert(*each.settings.compartment_id).second)
      check_compartment(found, in, each);
  return found.or_pass(ids.empty() ? "no config names one" : "found " + join(ids, ", "));
}

report check_iam(const tenancy& in) {
  findings found{"iam"};
  if (in.who.groups && in.who.groups->empty())
    found.warn(fmt::format("the controller's user, {}, is in no group", in.who.user_id),
               "Add it to the group that your policy names.");
  std::vector<std::string> unproven;
  failure unread;
  for (const auto& need : iam_needs_of(in)) {
    if (is_surely_gone(in, need.wanted.compartment_id)) {
      found.add(verdict::skip, "compartment " + need.wanted.compartment_id + " is not there",
                "Mend the compartment first.");
      continue;
    }
    const auto action = to_string(need.wanted);
    const auto ruled = read_grant(in, need.wanted);
    if (in.who.is_caller && need.sample
        && in.cloud.try_reading(*need.sample).failed_with(fault::not_found)) {
      found.fail(
          fmt::format("the controller may not {}, which it needs for {}", action, need.purpose),
          remedy_for(need, in.who));
    } else if (ruled) {
      note_ruling(found, need, *ruled, in.who);
    } else {
      unproven.push_back(action);
      unread = ruled.error();
    }
  }
  if (!unproven.empty())
    note_unread_policies(found, unproven, unread, in.who);
  return found.or_pass("no config asks for a load balancer yet");
}

} // namespace troupe::doctor
