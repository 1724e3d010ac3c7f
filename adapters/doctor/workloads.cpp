#include "adapters/doctor/workloads.hpp"

#include "adapters/doctor/findings.hpp"

namespace troupe::doctor {
namespace {

/// A Lease is compared with this machine's clock, which may be wrong by that much.
constexpr duration clock_allowance = 1min;

json::view condition_of(json::view pod, std::string_view type) {
  for (const auto& each : pod["status"]["conditions"].items())
    if (each["type"].text() == type)
      return each;
  return {};
}

/// The kubelet's or the scheduler's words, and the container's last if it has crashed.
std::string why_not_ready(json::view pod) {
  for (const auto& container : pod["status"]["containerStatuses"].items())
    if (const auto waiting = container["state"]["waiting"]) {
      const auto message =
          trimmed(container["lastState"]["terminated"]["message"].text(waiting["message"].text()));
      return waiting["reason"].text() + (message.empty() ? "" : ": " + message);
    }
  return condition_of(pod, "PodScheduled")["message"].text(
      condition_of(pod, "Ready")["message"].text("its readiness probe has not passed"));
}

/// Returns how many are ready, or nothing if that is not known.
std::optional<std::size_t> check_pods(findings& found, kubernetes_reader& api,
                                      const object_key& account, const std::string& app) {
  const auto selector = "app.kubernetes.io/name=" + app;
  const auto pods = api.get(
      {"api", "v1", "namespaces", account.ns, "pods"},
      {{"labelSelector", selector}, {"fieldSelector", "spec.serviceAccountName=" + account.name}});
  if (!pods) {
    found.skip("the Pods", pods.error());
    return std::nullopt;
  }
  std::size_t ready = 0;
  for (const auto& pod : pods->root()["items"].items()) {
    const auto name = pod["metadata"]["name"].text();
    if (pod["metadata"]["deletionTimestamp"] || pod["spec"]["restartPolicy"].text() != "Always")
      continue;
    if (condition_of(pod, "Ready")["status"].text() == "True")
      ++ready;
    else
      found.warn(
          fmt::format("Pod {} is not ready: {}", name, why_not_ready(pod)),
          fmt::format("See why:\nkubectl -n {0} describe pods -l {1}\nkubectl -n {0} logs -l {1}",
                      account.ns, selector));
  }
  return ready;
}

/// Empty if no replica leads.
std::string leader_in(json::view lease, const config::settings& given) {
  const auto oldest = std::chrono::system_clock::now() - given.lease_duration - clock_allowance;
  const bool is_held = lease["spec"]["renewTime"].text() > to_micro_timestamp(oldest);
  const auto holder = is_held ? lease["spec"]["holderIdentity"].text() : "";
  return holder.substr(0, holder.rfind('_'));
}

} // namespace

report check_controller(kubernetes_reader& api, const installation& installed,
                        const config::settings& given) {
  findings found{"controller"};
  const auto& ns = installed.account.ns;
  check_pods(found, api, installed.account, "troupe");
  const auto lease = api.get({"apis", "coordination.k8s.io", "v1", "namespaces",
                              given.lease_namespace, "leases", given.lease_name});
  const auto leader = lease ? leader_in(lease->root(), given) : "";
  if (!lease && !lease.failed_with(fault::not_found))
    found.skip("the Lease", lease.error());
  else if (leader.empty())
    found.fail(fmt::format("no replica holds Lease {}/{}, so nothing is being changed",
                           given.lease_namespace, given.lease_name),
               fmt::format("See whether the replicas run, and what they say:\nkubectl -n {0} "
                           "describe deployment {1}\n"
                           "kubectl -n {0} logs deployment/{1}",
                           ns, installed.account.name));
  return found.or_pass(fmt::format("{} leads, in namespace {}", leader, ns));
}

report check_proxy(kubernetes_reader& api, const object_key& account) {
  findings found{"proxy"};
  const auto ready = check_pods(found, api, account, "troupe-fallback");
  if (ready == 0)
    found.fail(
        "the proxy has no ready Pod",
        fmt::format(
            "Its Pods start once the leader has stored their certificate. See what holds them:\n"
            "kubectl -n {} describe deployment {}",
            account.ns, account.name));
  return found.or_pass(counted(ready.value_or(0), "Pod") + " ready");
}

} // namespace troupe::doctor
