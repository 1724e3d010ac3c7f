#include "adapters/doctor/service_limits.hpp"

#include "actors/rules/resolve/settings.hpp"
#include "adapters/doctor/findings.hpp"

namespace troupe::doctor {
namespace {

struct service_limit {
  std::string service;
  std::string name;
  std::string compartment_id;

  auto operator<=>(const service_limit&) const = default;
};

/// How much of a limit new load balancers would take.
struct limit_demand {
  /// For the Gateways that have none yet.
  int waiting = 0;
  /// For one more Gateway of a class.
  int next = 0;
};

using limit_demands = std::map<service_limit, limit_demand>;

const std::string bandwidth_limit = "lb-flexible-bandwidth-sum";

void add_demand(limit_demands& all, const site& place) {
  const auto& settings = place.settings;
  const auto add = [&](const std::string& service, const std::string& name, int amount) {
    auto& demand = all[{service, name, *settings.compartment_id}];
    if (place.subject)
      demand.waiting += amount;
    else
      demand.next = std::max(demand.next, amount);
  };
  if (settings.type == balancer::network) {
    add("network-load-balancer-api", "max-nlb-flexible-count", 1);
    return;
  }
  add("load-balancer", "lb-flexible-count", 1);
  add("load-balancer", bandwidth_limit,
      rules::complete_bandwidth(settings.minimum_mbps, settings.maximum_mbps).maximum_mbps);
}

bool needs_room(oci_reader& cloud, const site& place) {
  return place.can_create() && place.load_balancer_id().empty()
         && !(place.subject && place.subject->meta.deleting) && !location_of(cloud, place).existing;
}

result<std::optional<int>> read_available(oci_reader& cloud, const service_limit& limit) {
  return cloud.get(
      {oci::api_name::limits,
       {"services", limit.service, "limits", limit.name, "resourceAvailability"},
       {{"compartmentId", limit.compartment_id}}},
      +[](json::view source) { return source["available"].maybe_integer(); });
}

std::string remedy_for(const service_limit& limit) {
  const auto ask = fmt::format("Free some, or ask for more of {} under Governance, Limits, Quotas "
                               "and Usage in OCI's console.",
                               limit.name);
  return limit.name == bandwidth_limit
             ? ask + " Or lower maximumBandwidthInMbps in the config; a free tenancy has 10."
             : ask;
}

} // namespace

report check_service_limits(const tenancy& in) {
  limit_demands demands;
  for (const auto& each : in.sites)
    if (needs_room(in.cloud, each))
      add_demand(demands, each);
  const bool has_gateways =
      std::ranges::any_of(in.sites, [](const site& each) { return each.subject != nullptr; });
  findings found{"limits"};
  for (const auto& [limit, demand] : demands) {
    const auto available = read_available(in.cloud, limit);
    if (!available) {
      found.skip("the tenancy's limits", available.error(),
                 "To have them checked, add this statement:\n"
                     + statement_for({iam_verb::read, "resource-availability"}, in.who));
      continue;
    }
    const int left = std::max(available->value_or(std::numeric_limits<int>::max()), 0);
    const auto lacking = [&](const char* who, int amount) {
      return fmt::format("{} has {} left in {}, and {} {}", limit.name, left, limit.compartment_id,
                         who, amount);
    };
    if (left < demand.waiting)
      found.fail(lacking("the Gateways that wait for a load balancer need", demand.waiting),
                 remedy_for(limit));
    else if (left < demand.next)
      found.add(has_gateways ? verdict::warn : verdict::fail,
                lacking("a new Gateway needs", demand.next), remedy_for(limit));
  }
  return found.or_pass(demands.empty() ? "no config makes a load balancer"
                                       : "there is room for another load balancer");
}

} // namespace troupe::doctor
