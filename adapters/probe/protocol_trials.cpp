#include "adapters/probe/quoting.hpp"
#include "adapters/probe/trials.hpp"

namespace troupe::probe {
namespace {

/// The hostname `named` leads to the untrusted Pod, and its listeners' rule set marks the request.
bool has_followed_rules(const answer& got) {
  return got.pod == untrusted_pod && got.mark == set_by_oci;
}

/// `name` is that of the port's listener with no hostname and no rule set.
finding try_rules_on(testbed& bed, const std::string& name) {
  const auto& planned = bed.planned.whole;
  const auto& bare = planned.listeners.at(name);
  if (const auto added = bed.main.add(bare); !added)
    return bed.cannot_write("a listener for " + bare.protocol, added.error());
  if (const auto added = bed.main.add_listener(planned, name + "_named"); !added)
    return bed.judge_failed_write("them on " + bare.protocol, added.error());
  if (bed.without_traffic)
    return *bed.without_traffic;

  answer got;
  const auto act = bed.compare(
      [&] {
        return has_followed_rules(bed.client.get("named"))
               && bed.client.call(bare.port, "other").is_echo();
      },
      [&] { return has_followed_rules(got = bed.client.call(bare.port, "named")); });
  if (!act || !got.is_echo())
    return bed.unreached(fmt::format("a request to {} on port {}", bare.protocol, bare.port));
  if (*act)
    return holds("both acted on " + bare.protocol);
  return is_wrong(fmt::format("on {} the hostname {} and the rule set {}", bare.protocol,
                              got.pod == untrusted_pod ? "acted" : "did not act",
                              got.mark == set_by_oci ? "did" : "did not"));
}

bool carries_websocket(const testbed& bed, const std::string& host) {
  const auto socket = bed.client.open_websocket(host);
  return socket && socket->echoes();
}

} // namespace

finding try_rules_on_http2(testbed& bed) {
  const auto on_http2 = try_rules_on(bed, "http2");
  const auto on_grpc = try_rules_on(bed, "grpc");
  auto worse = on_http2.result >= on_grpc.result ? on_http2 : on_grpc;
  if (on_http2.evidence != on_grpc.evidence)
    worse.evidence = on_http2.evidence + "; " + on_grpc.evidence;
  return worse;
}

finding try_websockets_over_tls(testbed& bed) {
  if (bed.without_traffic)
    return *bed.without_traffic;
  const auto passes = bed.compare(
      [&] { return bed.client.get("secure").came_over_tls && carries_websocket(bed, "plain"); },
      [&] { return carries_websocket(bed, "secure"); });
  if (!passes)
    return bed.unreached("a request over TLS or a WebSocket without it");
  return *passes ? holds("one was echoed")
                 : is_wrong("the upgrade failed, though it works to a set with no TLS");
}

finding try_http1_on_http2(testbed& bed) {
  if (bed.without_traffic)
    return *bed.without_traffic;
  if (const auto added = bed.main.add_listener(bed.planned.whole, "http2"); !added)
    return bed.cannot_write("a listener for HTTP2", added.error());
  const auto serves =
      bed.compare([&] { return bed.client.call(http2_port, "other").is_echo(); },
                  [&] { return bed.client.get_over_tls(http2_port, "other").is_echo(); });
  if (!serves)
    return bed.unreached("a request by HTTP/2 on port 443");
  return *serves ? holds("a client that offered only HTTP/1.1 was served")
                 : is_wrong("a client that offered only HTTP/1.1 was not served");
}

finding try_plain_grpc_backends(testbed& bed) {
  if (const auto control = bed.main.add_listener(bed.planned.whole, "grpc"); !control)
    return bed.cannot_write("the control, a GRPC listener to a set with TLS,", control.error());
  const auto added =
      bed.main.add(tls_listener("plain_grpc", oci::grpc_protocol, plain_grpc_port, "h2c"));
  if (!added)
    return is_refusal(added.error()) ? holds("OCI refused one to a set with no TLS: "
                                             + without_identifiers(added.error()))
                                     : bed.cannot_write("the listener", added.error());
  if (bed.without_traffic)
    return *bed.without_traffic;
  const auto serves = bed.compare(
      [&] {
        return bed.client.call(grpc_port, "other").is_echo()
               && bed.client.get("h2c").is_from_h2c_port
               && bed.client.call(plain_grpc_port, "other").has_connected;
      },
      [&] { return bed.client.call(plain_grpc_port, "other").is_echo(); });
  if (!serves)
    return bed.unreached("a call to a set with TLS");
  return *serves ? is_wrong("a call reached a backend by cleartext HTTP/2")
                 : holds("OCI took one to a set with no TLS, but its calls failed");
}

} // namespace troupe::probe
