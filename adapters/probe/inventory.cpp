#include "adapters/probe/inventory.hpp"

#include "adapters/probe/marks.hpp"

namespace troupe::probe {
namespace {

const std::string& name_of(const oci::load_balancer& each) {
  return each.display_name;
}

const std::string& name_of(const oci::edge_resource& each) {
  return each.name;
}

template <class Thing>
result<done> add_marked(inventory::by_run& found, std::vector<Thing> belongings::* member,
                        const result<std::vector<Thing>>& listed) {
  if (!listed)
    return listed.error();
  for (const auto& each : *listed) {
    if (each.state == oci::lifecycle::deleted || !is_marked(name_of(each), each.tags))
      continue;
    auto& owned = found[name_of(each)];
    (owned.*member).push_back(each);
    owned.expires = find_or_empty(each.tags, expiry_mark);
  }
  return done{};
}

} // namespace

std::vector<std::string> describe(const std::string& run_name, const belongings& owned) {
  auto things = map_to_vector(owned.balancers, [&](const auto& each) {
    return (balancer_of(each.id) == balancer::network ? "network load balancer " : "load balancer ")
           + run_name;
  });
  things.insert(things.end(), owned.groups.size(), "network security group " + run_name);
  things.insert(things.end(), owned.certificates.size(), "certificate " + run_name);
  if (owned.has_namespace)
    things.push_back("Namespace " + run_name);
  return things;
}

result<inventory::by_run> inventory::take() {
  by_run found;
  auto added = add_from_oci(found);
  if (added)
    added = add_namespaces(found);
  if (!added)
    return added.error();
  return found;
}

result<done> inventory::add_from_oci(by_run& found) {
  const auto& clouds = work_.clouds();
  const auto adding = [&](auto member, auto& service, auto list) {
    return [&, member, list] {
      return add_marked(found, member,
                        work_.call([&] { return (service.*list)(compartment_id_); }));
    };
  };
  const std::array outcomes{
      adding(&belongings::balancers, *clouds.load_balancers, &oci::cloud::list)(),
      add_optional(kind::network_load_balancer,
                   adding(&belongings::balancers, *clouds.network, &oci::cloud::list)),
      add_optional(kind::security_group, adding(&belongings::groups, *clouds.edge.network,
                                                &oci::virtual_network::list_groups)),
      add_optional(kind::certificate, adding(&belongings::certificates, work_.probe_api(),
                                             &oci::probe_client::list_certificates))};
  is_first_ = false;
  for (const auto& each : outcomes)
    if (!each)
      return each;
  return done{};
}

result<done> inventory::add_optional(kind which, const std::function<result<done>()>& add) {
  if (unlisted_.contains(which))
    return done{};
  auto added = add();
  // The Certificates service has a host of its own, which a firewall may not let through.
  if (added || !is_first_ || (is_transient(added.error()) && which != kind::certificate))
    return added;
  unlisted_[which] = added.error();
  return done{};
}

result<done> inventory::add_namespaces(by_run& found) {
  const auto listed =
      work_.call_cluster("GET", {"api", "v1", "namespaces"}, {}, {{"labelSelector", run_mark}});
  if (!listed)
    return listed.error();
  for (const auto& each : listed->root()["items"].items()) {
    const auto meta = each["metadata"];
    const auto name = meta["name"].text();
    if (meta["deletionTimestamp"] || !is_marked(name, meta["labels"].text_map())
        || meta["annotations"][compartment_mark].text() != compartment_id_)
      continue;
    found[name].has_namespace = true;
    found[name].expires = meta["annotations"][expiry_mark].text();
  }
  return done{};
}

} // namespace troupe::probe
