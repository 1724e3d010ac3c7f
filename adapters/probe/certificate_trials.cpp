#include "adapters/probe/trials.hpp"

namespace troupe::probe {
namespace {

/// Round robin reaches each of two backends several times in so many.
constexpr int verification_requests = 12;

result<std::string> import_certificate(testbed& bed) {
  if (const auto* why = bed.stock.why_unlisted(inventory::kind::certificate))
    return *why;
  auto& service = bed.work.probe_api();
  bed.work.expect_left("certificate " + bed.place.display_name);
  auto made = bed.work.write([&](const auto& guard) {
    return service.import_certificate(bed.place, bed.planned.basic.certificates.at("server"),
                                      guard);
  });
  if (!made)
    return made.error();
  bed.work.poll(3min, [&] {
    if (const auto read = bed.work.call([&] { return service.get_certificate(made->id); }))
      made = read;
    return made->state != oci::lifecycle::creating;
  });
  if (made->state != oci::lifecycle::active)
    return failure{fault::unavailable, "the certificate did not become available"};
  return made->id;
}

/// The port is an unusual one, which the user's network may not let through.
finding judge_accepted_listener(const testbed& bed) {
  answer got;
  const auto serves = [&] {
    return (got = bed.client.get_over_tls(service_certificate_port, "other")).came_over_tls;
  };
  if (!bed.without_traffic && bed.await(serves))
    return holds("OCI took such a listener, and served a request through it");
  if (got.has_connected)
    return untried(
        fmt::format("OCI took such a listener, but a request got the status {}", got.status));
  return holds("OCI took such a listener, though no request could be sent to it");
}

} // namespace

/// The set `verified` has both Pods, and its bundle has the authority of only one.
finding try_bundle_of_authorities(testbed& bed) {
  const auto& planned = bed.planned.whole;
  if (const auto added = bed.main.add(planned.certificates.at("authority")); !added)
    return bed.judge_failed_write("the bundle", added.error());
  if (const auto added = bed.main.add(planned.backend_sets.at("verified")); !added)
    return bed.judge_failed_write("a backend set with the bundle", added.error());
  if (bed.without_traffic)
    return *bed.without_traffic;
  if (const auto added = bed.main.add_listener(planned, "verified"); !added)
    return bed.cannot_write("a listener", added.error());

  const auto both_answer_unverified = [&] {
    return bed.client.get("secure").pod == trusted_pod
           && bed.client.get("named").pod == untrusted_pod;
  };
  // This set may pass its first health check later than the controls' sets.
  if (bed.await(both_answer_unverified))
    bed.await([&] { return bed.client.get("verified").is_echo(); });
  std::set<std::string> pods;
  const auto serves = bed.compare(both_answer_unverified, [&] {
    for (int sent = 0; sent < verification_requests; ++sent)
      if (const auto got = bed.client.get("verified"); got.came_over_tls)
        pods.insert(got.pod);
    return !pods.empty();
  });
  if (!serves)
    return bed.unreached("a request over TLS with no verification");
  if (!*serves)
    return is_wrong("OCI took the bundle, but did not trust a backend that its authority signed");
  if (pods.contains(untrusted_pod))
    return is_wrong(
        "OCI took the bundle, but also trusted a backend that another authority signed");
  return holds("OCI took it, and reached only the backend that its authority signed");
}

finding try_service_certificate(testbed& bed) {
  const auto id = import_certificate(bed);
  if (!id)
    return untried(
        "no certificate could be imported: " + bed.quote(id.error()),
        is_forbidden(id.error())
            ? "To try it, allow:\nAllow group GROUP to manage leaf-certificate-family in "
              "compartment COMPARTMENT"
            : "");
  const auto add_listener_to = [&](const std::string& set) {
    auto listener = tls_listener("service", oci::http_protocol, service_certificate_port, set);
    listener.tls->certificate_name.clear();
    listener.tls->certificate_id = *id;
    return bed.main.add(listener);
  };
  const auto added = add_listener_to("secure");
  if (added)
    return judge_accepted_listener(bed);
  if (const auto control = add_listener_to("plain"); !control)
    return bed.cannot_write("the control, a listener to a set with no TLS,", control.error());
  return bed.judge_failed_write("the listener", added.error());
}

} // namespace troupe::probe
