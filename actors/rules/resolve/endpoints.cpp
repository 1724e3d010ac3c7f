#include "actors/rules/resolve/endpoints.hpp"

#include "actors/rules/resolve/service_policies.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

port_key key_of(const service::port& port) {
  return {port.number, port.protocol == "UDP"};
}

/// The slices follow a renamed port a moment after the Service does.
bool lags_behind(const endpoint_slice& slice, const service& subject) {
  return std::ranges::any_of(slice.ports, [&](const auto& port) {
    return !contains(subject.ports, port.first, &service::port::name);
  });
}

/// The kubelet makes a Pod ready a moment after its gate opens, and its slices follow later still.
/// If it has turned unready since, as on a node that is lost, the open gate counts for nothing.
bool may_be_registered(const pod& gated) {
  const bool is_catching_up = gated.ready.last_transition_time <= gated.gate.last_transition_time;
  return gated.has_ready_containers && !gated.has_other_gate_closed && !gated.meta.deleting
         && (!gated.is_gate_open() || gated.ready.status == truth::yes || is_catching_up);
}

/// The endpoint's Pod, or null unless it is one of `pods` and only its gate keeps it from being
/// ready.
const pod* joining_pod(const endpoint_slice::endpoint& each, const pods_by_name& pods) {
  if (!each.may_wait_for_gate())
    return nullptr;
  const auto& found = find_or_empty(pods, each.pod_name);
  return found && may_be_registered(*found) ? found.get() : nullptr;
}

/// A registered Pod may be deleted before its slice has shown it as ready, or as terminating.
bool is_deleted_while_joining(const endpoint_slice::endpoint& each, const pods_by_name& pods) {
  if (!each.may_wait_for_gate())
    return false;
  const auto& found = find_or_empty(pods, each.pod_name);
  return found && found->meta.deleting;
}

duration stop_delay_of(const endpoint_slice::endpoint& each, int port, const pods_by_name& pods) {
  if (each.pod_name.empty())
    return no_stop;
  const auto& gated = find_or_empty(pods, each.pod_name);
  return gated ? find_or(gated->stop_delays, port, gated->stop_delay) : 0s;
}

/// One port's endpoints, sorted by what becomes of them.
class port_endpoints {
public:
  void add(const endpoint_slice::endpoint& each, int port, const pods_by_name& pods) {
    const oci::backend backend{each.address, port};
    if (each.is_terminating || is_deleted_while_joining(each, pods)) {
      terminating_.insert(backend);
      if (each.is_serving)
        last_resort_.insert(backend);
    } else if (each.is_ready || joining_pod(each, pods) != nullptr) {
      has_ready_ = has_ready_ || each.is_ready;
      active_.insert(backend);
      stop_delay_ = std::min(stop_delay_.value_or(no_stop), stop_delay_of(each, port, pods));
    }
  }

  void report(port_key port, service_report& into) && {
    if (!has_ready_)
      active_.merge(last_resort_);
    std::erase_if(terminating_, [&](const auto& each) { return active_.contains(each); });
    into.ready[port] = std::move(active_);
    if (stop_delay_)
      into.stop_delays[port] = *stop_delay_;
    if (!terminating_.empty())
      into.leaving[port] = std::move(terminating_);
  }

private:
  std::set<oci::backend> active_;
  std::set<oci::backend> terminating_;
  /// The endpoints that are terminating, but serve for want of a ready one.
  std::set<oci::backend> last_resort_;
  bool has_ready_ = false;
  std::optional<duration> stop_delay_;
};

void add_ports(service_report& report, const service& subject, const slice_list& slices,
               const pods_by_name& pods) {
  const bool slices_lag =
      std::ranges::any_of(slices, [&](const auto& slice) { return lags_behind(*slice, subject); });
  for (const auto& port : subject.ports) {
    if (port.protocol == "SCTP")
      continue;
    port_endpoints sorted;
    bool is_named = false;
    for (const auto& slice : slices) {
      const auto target = slice->ports.find(port.name);
      is_named = is_named || target != slice->ports.end();
      if (slice->is_ipv4 && target != slice->ports.end())
        for (const auto& each : slice->endpoints)
          sorted.add(each, target->second, pods);
    }
    if (is_named || !slices_lag)
      std::move(sorted).report(key_of(port), report);
    if (port.node_port != 0)
      report.node_ports[key_of(port)] = port.node_port;
  }
}

string_map gated_pods_in(const slice_list& slices, const pods_by_name& pods) {
  string_map addresses;
  for (const auto& slice : slices)
    for (const auto& each : slice->endpoints)
      if (const auto* joining = joining_pod(each, pods);
          joining != nullptr && !joining->is_gate_open()
          && (slice->is_ipv4 || !addresses.contains(joining->meta.uid)))
        addresses[joining->meta.uid] = each.address;
  return addresses;
}

string_map pod_names_in(const service_report& report, const slice_list& slices) {
  std::set<std::string> reported;
  for (const auto* by_port : {&report.ready, &report.leaving})
    for (const auto& [port, backends] : *by_port)
      reported.merge(map_to_set(backends, &oci::backend::address));
  string_map names;
  for (const auto& slice : slices)
    for (const auto& each : slice->endpoints)
      // A new Pod may have the address of one that a slice still lists as terminating.
      if (!each.pod_name.empty() && reported.contains(each.address)
          && (!each.is_terminating || !names.contains(each.address)))
        names[each.address] = each.pod_name;
  return names;
}

/// kube-proxy, too, falls back on endpoints that are terminating.
std::set<std::string> nodes_with_endpoints(const slice_list& slices) {
  std::set<std::string> ready;
  std::set<std::string> terminating;
  for (const auto& slice : slices)
    for (const auto& each : slice->endpoints)
      if (each.is_terminating ? each.is_serving : each.is_ready)
        (each.is_terminating ? terminating : ready).insert(each.node_name);
  return ready.empty() ? terminating : ready;
}

} // namespace

service_report report_on(const service& subject, const slice_list& slices, const pods_by_name& pods,
                         const std::vector<shared<backend_policy>>& policies) {
  service_report report;
  report.meta.key = subject.meta.key;
  report.external_name = subject.external_name;
  if (subject.external_name.empty())
    add_ports(report, subject, slices, pods);
  report.pod_names = pod_names_in(report, slices);
  report.gated_pods = gated_pods_in(slices, pods);
  report.has_starting_pods =
      std::ranges::any_of(pods, [](const auto& each) { return !each.second->is_gate_open(); });
  for (const auto& port : subject.ports) {
    const auto policy = policy_for(subject, port, policies);
    if (policy)
      report.tuning[key_of(port)] = policy->tuning;
    if (policy && policy->placement)
      report.placements[key_of(port)] = *policy->placement;
  }
  report.publishes_unready_pods = subject.publishes_unready_pods;
  if (subject.keeps_traffic_on_node)
    report.serving_nodes = nodes_with_endpoints(slices);
  return report;
}

node_addresses usable_nodes(const std::vector<shared<cluster_node>>& nodes) {
  node_addresses usable;
  for (const auto& node : nodes)
    if (node->is_ready && !node->is_excluded && !node->meta.deleting && !node->address.empty())
      usable[node->meta.key.name] = node->address;
  return usable;
}

} // namespace troupe::rules
