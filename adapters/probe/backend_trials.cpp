// These trials use the set `changing`, whose backend is slow to pass its health check. A request
// that it serves within that time shows that OCI did not wait for a check.

#include "adapters/probe/trials.hpp"

namespace troupe::probe {
namespace {

/// OCI may keep an old configuration's connections for a moment.
constexpr duration time_to_cut = 2s;
/// The first check may begin a whole interval late, and OCI may want a second.
constexpr duration first_check_patience = 3 * slow_check_interval;

bool is_changing_set_serving(const testbed& bed) {
  return bed.client.get("changing").is_echo();
}

/// The control is the same backend, in a set that does not change.
std::optional<bool> serves_at_once(const testbed& bed) {
  return bed.compare([&] { return bed.client.get("plain").is_echo(); },
                     [&] { return is_changing_set_serving(bed); });
}

/// The control holds a connection for as long with no write, in case the network cuts idle ones.
finding judge_connection(const testbed& bed, const websocket& held, duration held_for) {
  if (held.echoes())
    return holds("a WebSocket stayed open through it");
  const auto control = bed.client.open_websocket("plain");
  bed.work.pause(held_for);
  if (!control || !control->echoes())
    return untried("the control, a WebSocket held open with no write, was cut too");
  return is_wrong("a WebSocket was cut, and one held as long with no write was not");
}

/// Returns whether the set served straight afterwards, and notes what became of a connection to it.
std::optional<bool> replace_set(testbed& bed, oci::backend_set set) {
  auto heavier = bed.backends->plain;
  heavier.weight = 2;
  set.backends = {heavier};
  const auto held = bed.client.open_websocket("changing");
  const bool was_open = held && held->echoes();
  const auto began = now();
  if (const auto replaced = bed.main.apply({oci::write::verb::update, set}); !replaced) {
    bed.connections_after_replacement = bed.cannot_write("the backend set", replaced.error());
    return std::nullopt;
  }
  const auto serves = serves_at_once(bed);
  bed.work.pause(time_to_cut);
  bed.connections_after_replacement = was_open ? judge_connection(bed, *held, now() - began)
                                               : bed.unreached("a WebSocket before the write");
  return serves;
}

} // namespace

finding try_new_backend(testbed& bed) {
  if (bed.without_traffic)
    return *bed.without_traffic;
  if (const auto added = bed.main.add_listener(bed.planned.whole, "changing"); !added)
    return bed.cannot_write("a backend set or its listener", added.error());
  const auto& set = bed.planned.whole.backend_sets.at("changing");
  const auto began = now();
  if (const auto added = bed.main.apply(
          {oci::write::verb::update, set, {{oci::write::verb::create, bed.backends->plain}}});
      !added)
    return bed.cannot_write("a backend", added.error());
  const auto when_new = serves_at_once(bed);
  if (!when_new
      || !bed.work.poll(first_check_patience, [&] { return is_changing_set_serving(bed); }))
    return bed.unreached("a request after the backend's first check");
  const bool may_have_been_checked = now() - began >= slow_check_time;

  const auto when_replaced = replace_set(bed, set);
  std::vector<std::string> failures;
  if (!*when_new && may_have_been_checked)
    failures.emplace_back("a new backend got no request until it had passed a check");
  if (when_replaced == false)
    failures.emplace_back("a healthy backend got none just after its set was replaced");
  if (!failures.empty())
    return is_wrong(join(failures, ", and "));
  if (may_have_been_checked)
    return untried("the write took so long that the backend may have passed a check meanwhile");
  if (!when_replaced)
    return untried(
        "a new backend served before its first check, but its set could not be tried again");
  return holds(
      "a backend served before its first check had passed, and after its set was replaced");
}

/// `try_new_backend` has made the write.
finding try_replacing_a_set(testbed& bed) {
  if (bed.without_traffic)
    return *bed.without_traffic;
  return bed.connections_after_replacement.value_or(
      untried("the backend set to be replaced never served"));
}

} // namespace troupe::probe
