#include "actors/gateway/gated_pods.hpp"

namespace troupe {

task<rules::pods_by_name> find_gated_pods(context& self, rules::slice_list slices,
                                          rules::pods_by_name known) {
  rules::pods_by_name pods;
  for (const auto& slice : slices) {
    bool has_ungated = false;
    for (const auto& each : slice->endpoints) {
      if (!each.may_wait_for_gate()
          && (has_ungated || each.is_terminating || each.pod_name.empty()))
        continue;
      auto gated = co_await self.find<pod>({slice->meta.key.ns, each.pod_name});
      if (!gated && each.is_ready && known.contains(each.pod_name))
        gated = known.at(each.pod_name);
      if (gated)
        pods[each.pod_name] = gated;
      has_ungated = has_ungated || (!gated && each.is_ready);
    }
  }
  co_return pods;
}

} // namespace troupe
