#include "adapters/probe/trials.hpp"

namespace troupe::probe {
namespace {

/// Oracle says that reported health may be three minutes old.
constexpr duration health_patience = 4min;

bool is_reported_failing(const testbed& bed) {
  const auto& server = bed.backends->udp;
  const auto health = bed.work.call([&] {
    return bed.work.clouds().network->get_health(bed.network.id(),
                                                 {"failing", server.address, server.port});
  });
  return health && *health == "CRITICAL";
}

} // namespace

finding try_udp_failing_open(testbed& bed) {
  if (bed.without_network)
    return *bed.without_network;
  if (!bed.backends)
    return *bed.without_traffic;
  const auto control = [&] { return echoes_datagram(bed.network.address(), healthy_udp_port); };
  auto unreached = bed.unreached("a datagram to a set whose check passes");
  if (!bed.await_first_answer(bed.network, control))
    return unreached;
  if (!bed.work.poll(health_patience, [&] { return is_reported_failing(bed); }))
    return untried("OCI never reported that the backend fails its check");
  const auto serves = bed.compare(
      control, [&] { return echoes_datagram(bed.network.address(), failing_udp_port); });
  if (!serves)
    return unreached;
  return *serves
             ? holds("a datagram was echoed by a backend whose health is CRITICAL")
             : is_wrong("datagrams were dropped, though a set with a passing check serves them");
}

finding try_child_etag(testbed& bed) {
  if (bed.without_network)
    return *bed.without_network;
  auto& service = bed.work.probe_api();
  const auto& id = bed.network.id();
  auto listener = bed.planned.network.listeners.at("healthy");
  listener.idle.flows = 180;
  const auto read_etag = [&] {
    return bed.work.call([&] { return service.get_network_listener_etag(id, listener.name); });
  };
  const auto update_with = [&](const std::string& etag) {
    return bed.work.write([&](oci::write_guard guard) {
      guard.etag = etag;
      return service.update_network_listener(id, listener, guard);
    });
  };

  const auto etag = read_etag();
  if (!etag || etag->empty())
    return untried(etag ? "OCI gave a listener no ETag"
                        : "the listener could not be read: " + bed.quote(etag.error()));
  const auto updated = update_with(*etag);
  if (updated)
    return holds("OCI took a write of a listener with that listener's ETag");
  // A 409 is a conflict too, but says only that the load balancer is busy.
  const auto& why = updated.error();
  const bool is_busy = why.code == "Conflict" || why.code == "IncorrectState";
  if (is_busy || (why.kind != fault::conflict && !is_refusal(why)))
    return bed.cannot_write("the listener", why);
  if (const auto again = read_etag(); !again || *again != *etag)
    return untried("the listener's ETag changed meanwhile");
  if (const auto control = update_with(""); !control)
    return bed.cannot_write("the control, the same listener with no ETag,", control.error());
  return is_wrong("OCI refused a listener's own ETag, and took the write with none: "
                  + bed.quote(why));
}

} // namespace troupe::probe
