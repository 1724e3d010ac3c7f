#include "adapters/cli/doctor_probe.hpp"

#include "adapters/probe/echo_pods.hpp"
#include "adapters/probe/leftovers.hpp"
#include "adapters/probe/probe.hpp"
#include "adapters/system/first_of.hpp"
#include "messages/base/http_text.hpp"

#include <iostream>

namespace troupe::cli {
namespace {

result<probe::connections> probe_connections(const config::settings& given, live_reader& reader) {
  const auto cluster = find_cluster(given);
  if (!cluster)
    return cluster.error();
  if (!reader.clouds())
    return reader.clouds().error();
  return probe::connections{*cluster, *reader.clouds(), user_agent};
}

/// A site that adopts a load balancer names no place, so it is given that one's.
result<doctor::site> placed_beside_adopted(doctor::site chosen, live_reader& reader) {
  auto& settings = chosen.settings;
  const auto& id = *settings.load_balancer_id;
  const auto& clouds = *reader.clouds();
  const auto& cloud = balancer_of(id) == balancer::network ? clouds.network : clouds.load_balancers;
  const auto adopted = http::wait_for(reader.loop(), cloud->get(id));
  if (!adopted)
    return failure{fault::rejected, fmt::format("cannot read the load balancer of {}: {}",
                                                chosen.name, to_string(adopted.error()))};
  const auto groups = adopted->config.groups.value_or(oci::security_groups{}).ids;
  settings.compartment_id = adopted->compartment_id;
  settings.subnet_ids.emplace(adopted->subnet_ids.begin(), adopted->subnet_ids.end());
  settings.security_group_ids.emplace(groups.begin(), groups.end());
  settings.is_private = adopted->is_private;
  return chosen;
}

/// Classes come before Gateways in `sites`.
result<doctor::site> site_to_probe(std::vector<doctor::site> sites, const std::string& class_name,
                                   live_reader& reader) {
  if (!class_name.empty())
    std::erase_if(sites, [&](const auto& each) { return each.class_name != class_name; });
  if (sites.empty())
    return failure{fault::rejected, fmt::format("Troupe has no GatewayClass {}",
                                                first_of({class_name, "to probe with"}))};
  std::ranges::stable_partition(
      sites, [](const auto& each) { return each.settings.type == balancer::load_balancer; });
  for (const auto& each : sites)
    if (each.can_create() && !each.settings.subnet_ids->empty())
      return each;
  for (const auto& each : sites)
    if (each.settings.load_balancer_id)
      return placed_beside_adopted(each, reader);
  const auto& first = sites.front();
  return failure{fault::rejected,
                 fmt::format("cannot probe with {}: {}", first.name,
                             first_of({first.rejection,
                                       "its GatewayConfig needs a compartmentId and subnetIds"}))};
}

bool ask_to_go_on() {
  std::cerr << "Go on? [y/N] " << std::flush;
  std::string typed;
  if (!std::getline(std::cin, typed))
    std::cerr << "\n";
  typed = to_lower(trimmed(typed));
  return typed == "y" || typed == "yes";
}

} // namespace

result<doctor::report> run_probe(const doctor_options& options, const config::settings& given,
                                 live_reader& reader, const std::vector<doctor::site>& sites) {
  const auto connected = probe_connections(given, reader);
  const auto site =
      connected ? site_to_probe(sites, options.probed_class, reader) : connected.error();
  if (!site)
    return site.error();
  return probe::run_trials(*connected, {site->name, site->settings,
                                        first_of({options.probe_image, probe::default_echo_image}),
                                        [&] { return options.is_confirmed || ask_to_go_on(); }});
}

doctor::report check_probe_leftovers(const config::settings& given, live_reader& reader,
                                     const std::vector<doctor::site>& sites) {
  const auto connected = probe_connections(given, reader);
  if (!connected)
    return {};
  doctor::report warnings;
  std::set<std::string> compartments;
  for (const auto& name : map_to_set(sites, &doctor::site::class_name)) {
    const auto site = site_to_probe(sites, name, reader);
    if (!site || !compartments.insert(*site->settings.compartment_id).second)
      continue;
    if (auto warning = probe::check_leftovers(*connected, *site->settings.compartment_id, name))
      warnings.push_back(std::move(*warning));
  }
  return warnings;
}

} // namespace troupe::cli
