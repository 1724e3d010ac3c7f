#include "adapters/probe/leftovers.hpp"

#include "adapters/probe/marks.hpp"

namespace troupe::probe {
namespace {

/// It is empty if the run has no Lease, and unset if that cannot be read.
std::optional<std::string> renewal_of(workspace& work, const std::string& run_name) {
  const auto lease = work.call_cluster("GET", lease_path(run_name));
  if (lease)
    return lease->root()["spec"]["renewTime"].text();
  return lease.failed_with(fault::not_found) ? std::optional{std::string{}} : std::nullopt;
}

bool has_expired(const belongings& owned) {
  return !owned.expires.empty() && owned.expires < to_timestamp(std::chrono::system_clock::now());
}

bool looks_abandoned(workspace& work, const std::string& run_name, const belongings& owned) {
  const auto renewed = owned.has_namespace ? renewal_of(work, run_name) : std::nullopt;
  return renewed ? *renewed < to_micro_timestamp(std::chrono::system_clock::now() - lease_duration)
                 : has_expired(owned);
}

} // namespace

inventory::by_run find_abandoned(workspace& work, inventory::by_run found) {
  string_map unrenewed;
  std::set<std::string> expired;
  for (const auto& [name, owned] : found) {
    if (const auto renewed = owned.has_namespace ? renewal_of(work, name) : std::nullopt)
      unrenewed[name] = *renewed;
    else if (has_expired(owned))
      expired.insert(name);
  }
  if (!unrenewed.empty())
    work.tell(fmt::format("Waiting up to {} s to see whether an earlier probe is still running.",
                          lease_duration.count()));
  work.poll(lease_duration, [&] {
    std::erase_if(unrenewed,
                  [&](const auto& each) { return renewal_of(work, each.first) != each.second; });
    return unrenewed.empty();
  });
  std::erase_if(found, [&](const auto& each) {
    return !unrenewed.contains(each.first) && !expired.contains(each.first);
  });
  return found;
}

std::optional<doctor::check> check_leftovers(connections given, const std::string& compartment_id,
                                             const std::string& class_name) {
  workspace work{std::move(given), 1};
  const auto found = inventory{work, compartment_id}.take();
  std::vector<std::string> things;
  for (const auto& [name, owned] : found ? *found : inventory::by_run{})
    if (looks_abandoned(work, name, owned))
      append(things, describe(name, owned));
  if (things.empty())
    return std::nullopt;
  return doctor::check{"probe-leftovers", doctor::verdict::warn,
                       "A probe that did not finish has left " + join(things, ", ") + ".",
                       "A load balancer costs money until it is deleted. The next probe removes "
                       "them first:\ntroupe doctor --probe --class "
                           + class_name};
}

} // namespace troupe::probe
