#pragma once

// What the actors of a Gateway and of a ListenerSet do about listeners. The Gateway's judges them
// all, since they compete for its ports, and tells each set the verdicts on its own.

#include "actors/common/writes.hpp"
#include "actors/rules/status/gateway_status.hpp"

namespace troupe {

struct loaded_listeners {
  rules::merged_listeners merged;
  /// When the certificate in each of their Secrets expires, or did.
  std::map<object_key, wall_time> expiries;
};

/// The Gateway's own and its sets', with their Secrets read. Unless it `needs_all`, a certificate
/// that cannot be read counts as one that is of no use, so that the other listeners go on.
task<result<loaded_listeners>> load_listeners(context& self, shared<gateway> subject, balancer type,
                                              bool can_pass_through, wall_time today,
                                              bool needs_all = true);

/// Reports to each set that names the Gateway, and returns how many are attached. The arguments
/// must outlive the call.
task<int> tell_listener_sets(context& self, const rules::merged_listeners& merged,
                             const rules::gateway_findings& found);

/// For a Gateway or a ListenerSet. Writes nothing if its status is that way already.
template <class T>
task<result<done>> save_listener_status(context& self, T changed) {
  const auto before = self.subject<T>();
  std::vector<shown_condition> shown;
  add_shown(shown, "", changed.status.conditions);
  for (const auto& listener : changed.status.listeners)
    add_shown(shown, "listener " + listener.name, listener.conditions);
  self.show_conditions(std::move(shown));
  if (changed.status == before->status)
    co_return done{};

  auto notices = rules::notices_between(before->status.conditions, changed.status.conditions);
  append(notices,
         rules::broken_references_between(before->status.listeners, changed.status.listeners));
  co_return co_await save_status(self, std::move(changed), std::move(notices));
}

} // namespace troupe
