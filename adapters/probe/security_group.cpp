#include "adapters/probe/security_group.hpp"

#include "adapters/probe/layout.hpp"

namespace troupe::probe {
namespace {

result<std::string> create_part(workspace& work, decltype(oci::edge_write::part) part) {
  return work.write([&](const auto& guard) {
    return work.clouds().edge.network->apply({oci::write::verb::create, part}, guard);
  });
}

result<std::string> await_group(workspace& work, inventory& stock, const run& self) {
  std::string id;
  work.poll(2min, [&] {
    if (const auto found = stock.take())
      for (const auto& each : find_or_empty(*found, self.name).groups)
        if (each.state == oci::lifecycle::active)
          id = each.id;
    return !id.empty();
  });
  if (id.empty())
    return failure{fault::timed_out, "the security group did not become available"};
  return id;
}

/// A rule has no tags, so the run's name is its description.
result<done> add_rules(workspace& work, const run& self, const std::string& group_id,
                       const std::set<oci::flow>& flows) {
  oci::group_rules batch{group_id};
  for (const auto& each : flows) {
    batch.rules.push_back({each, self.name});
    if (batch.rules.size() < oci::group_rules::most_in_a_call && each != *flows.rbegin())
      continue;
    if (const auto added = create_part(work, batch); !added)
      return added.error();
    batch.rules.clear();
  }
  return done{};
}

} // namespace

std::map<std::string, std::set<oci::flow>> flows_needed(const gateway_settings& settings,
                                                        const echo_backends& backends,
                                                        const std::string& own_group_id) {
  std::map<std::string, std::set<oci::flow>> needed;
  auto& own = needed[own_group_id];
  const std::vector<std::string> anywhere{"0.0.0.0/0"};
  for (const auto& source : parse_blocks(settings.traffic.source_ranges.value_or(anywhere)))
    for (auto flow : listener_flows()) {
      flow.peer = to_string(source);
      own.insert(flow);
    }
  for (const auto& flow : backend_flows(backends)) {
    own.insert(flow);
    for (const auto& group : settings.backend_group_ids.value_or(std::vector<std::string>{})) {
      own.insert({true, group, true, flow.protocol, flow.ports});
      needed[group].insert({false, own_group_id, true, flow.protocol, flow.ports});
    }
  }
  return needed;
}

result<std::string> open_security_group(workspace& work, inventory& stock, const run& self,
                                        const gateway_settings& settings, const std::string& vcn_id,
                                        const echo_backends& backends) {
  if (const auto* why = stock.why_unlisted(inventory::kind::security_group))
    return *why;
  work.expect_left("network security group " + self.name);
  const auto asked = create_part(
      work,
      oci::security_group{
          {.name = self.name, .place = *settings.compartment_id, .tags = self.tags()}, vcn_id});
  auto id = asked ? await_group(work, stock, self) : asked;
  if (!id)
    return id;

  // The own group's rules come first, since they are how the clean-up finds the others.
  auto needed = flows_needed(settings, backends, *id);
  auto added = add_rules(work, self, *id, needed.extract(*id).mapped());
  for (const auto& [group, flows] : needed)
    if (added)
      added = add_rules(work, self, group, flows);
  return added ? id : added.error();
}

} // namespace troupe::probe
