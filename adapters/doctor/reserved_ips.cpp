#include "adapters/doctor/reserved_ips.hpp"

#include "adapters/doctor/findings.hpp"

namespace troupe::doctor {
namespace {

class address_checker {
public:
  address_checker(const tenancy& in, findings& found) : in_(in), found_(found) {
    for (const auto& each : in.sites)
      if (auto existing = location_of(in.cloud, each).existing)
        held_[each.class_name].merge(existing->reserved_ip_ids);
  }

  void check_site(const site& place) {
    const auto at = location_of(in_.cloud, place);
    // Only a new load balancer takes an address.
    if (at.existing || !place.load_balancer_id().empty())
      return;
    for (const auto& id : place.settings.reserved_ip_ids.value_or(std::vector<std::string>{}))
      if (place.subject || !held_[place.class_name].contains(id))
        judge(place, "reserved IP " + id, at, read_by_id(id));
    if (!place.subject)
      return;
    for (const auto& each : place.subject->addresses)
      if (!each.value.empty() && !at.subnet_ids.empty())
        judge(place, "address " + each.value, at,
              in_.cloud.reserved_ip(each.value, at.is_private ? *at.subnet_ids.begin() : ""));
  }

  std::size_t count() const { return count_; }

private:
  result<oci::reserved_ip> read_by_id(const std::string& id) const {
    const auto* const collection = id.starts_with("ocid1.privateip.") ? "privateIps" : "publicIps";
    return in_.cloud.get({oci::api_name::core, {collection, id}}, oci::decode_reserved_ip);
  }

  void judge(const site& place, const std::string& what, const location& at,
             const result<oci::reserved_ip>& read) {
    ++count_;
    const auto named = what + " of " + place.name;
    const std::string remedy = "Reserve one under Networking, IP management in OCI's console.";
    if (!read)
      note_unseen(found_, in_, named, read.error(), some_subnets(in_),
                  remedy + " If it is reserved, add this statement:\n"
                      + statement_for(
                          {iam_verb::read, at.is_private ? "private-ips" : "public-ips"}, in_.who));
    else if (read->id.empty())
      found_.fail(named + " is ephemeral, and not reserved", remedy);
    else if (read->is_in_use)
      found_.fail(named + " is assigned to something else",
                  "Unassign it, or reserve another. Each load balancer needs its own.");
    else if (read->id.starts_with("ocid1.privateip.") != at.is_private)
      found_.fail(fmt::format("{} is {}, and the load balancer is not", named,
                              at.is_private ? "public" : "private"),
                  "Name an address of the other kind, or change isPrivate.");
  }

  const tenancy& in_;
  findings& found_;
  /// The reserved IPs that each class's own load balancers have.
  std::map<std::string, std::set<std::string>> held_;
  std::size_t count_ = 0;
};

} // namespace

report check_reserved_ips(const tenancy& in) {
  findings found{"reserved-ips"};
  address_checker checker{in, found};
  for (const auto& each : in.sites)
    checker.check_site(each);
  return found.or_pass(checker.count() == 0
                           ? "no new load balancer asks for one"
                           : counted(checker.count(), "address") + " reserved and free");
}

} // namespace troupe::doctor
