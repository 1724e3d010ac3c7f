#include "adapters/doctor/location.hpp"

#include "actors/rules/core/tags.hpp"

namespace troupe::doctor {
namespace {

std::set<std::string> as_set(const std::optional<std::vector<std::string>>& ids) {
  return ids ? std::set(ids->begin(), ids->end()) : std::set<std::string>{};
}

/// A Gateway records its load balancer only once OCI has made it. Until then, a tag tells.
result<oci::load_balancer> load_balancer_of(oci_reader& cloud, const site& place) {
  if (const auto id = place.load_balancer_id(); !id.empty())
    return cloud.load_balancer(id);
  const failure none{fault::not_found, "there is none yet"};
  if (!place.subject || !place.subject->record || !place.subject->record->creation.is_open)
    return none;
  const auto& creation = place.subject->record->creation;
  const auto listed = cloud.load_balancers(creation.compartment_id, creation.type);
  if (!listed)
    return listed.error();
  const auto found = std::ranges::find_if(*listed, [&](const oci::load_balancer& each) {
    return find_or_empty(each.tags, rules::owner_tag) == place.subject->meta.uid
           && (each.state == oci::lifecycle::creating || each.is_serving());
  });
  return found == listed->end() ? result<oci::load_balancer>{none} : *found;
}

} // namespace

location location_of(oci_reader& cloud, const site& place) {
  if (const auto found = load_balancer_of(cloud, place))
    return {found->compartment_id, found->subnet_ids,
            found->config.groups.value_or(oci::security_groups{}).ids, found->is_private, *found};
  const auto& settings = place.settings;
  return {settings.compartment_id.value_or(""), as_set(settings.subnet_ids),
          as_set(settings.security_group_ids), settings.is_private.value_or(false)};
}

void note_unseen(findings& found, const tenancy& in, const std::string& what, const failure& why,
                 const oci_read& others, const std::string& remedy) {
  if (why.kind == fault::not_found
      && (in.who.is_caller || others.query.at("compartmentId").empty()
          || in.cloud.try_reading(others)))
    found.fail(what + " does not exist in this region, or no policy lets these credentials see it",
               remedy);
  else
    found.skip(what, why);
}

oci_read some_subnets(const tenancy& in) {
  return {oci::api_name::core,
          {"subnets"},
          {{"compartmentId", first_compartment(in.sites)}, {"limit", "1"}}};
}

} // namespace troupe::doctor
