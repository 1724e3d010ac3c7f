#include "adapters/probe/assumptions.hpp"

namespace troupe::probe {
namespace {

constexpr auto all_assumptions = std::to_array<assumption>({
    {"ca-only-bundle", "A bundle with only a CA certificate verifies a backend set",
     try_bundle_of_authorities,
     "If OCI refuses such a bundle, Troupe sends it again with a certificate, and you need do "
     "nothing. If OCI takes it but verifies wrongly, do not rely on TLS from OCI to the proxy or "
     "to your backends: set termination: Proxy in the GatewayConfig."},
    {"long-hostname-names", "A hostname's name may have 32 characters", try_long_hostname_name,
     "Troupe gives new hostnames names of 16 characters, so you need do nothing."},
    {"http2-rules", "Rule sets and hostnames act on HTTP2 and GRPC listeners", try_rules_on_http2,
     "On such a listener the proxy refuses requests, which lack OCI's mark, and a hostname may "
     "reach the wrong listener. Set termination: Proxy in the GatewayConfig of Gateways with "
     "GRPCRoutes or HTTP/2."},
    {"http1-on-http2", "An HTTP2 listener serves HTTP/1.1 too", try_http1_on_http2,
     "Clients that speak HTTP/1.1, as WebSockets do, fail on a listener with the protocol HTTP2. "
     "Set termination: Proxy in its Gateway's GatewayConfig."},
    {"websockets-over-tls", "WebSockets pass over TLS to backends", try_websockets_over_tls,
     "WebSockets fail on rules that the proxy serves, and to Services with a BackendTLSPolicy. Set "
     "termination: Proxy in the GatewayConfig of Gateways that carry them."},
    {"grpc-backend-tls", "A GRPC listener needs TLS to its backends", try_plain_grpc_backends,
     "Nothing breaks. Troupe sends calls for cleartext backends through the proxy, a hop that OCI "
     "does not need."},
    {"negated-index", "A condition may have `[0] not ew`", try_negated_index,
     "The proxy serves the rules that need such a condition, which are those beside a wildcard "
     "hostname. Keep the proxy on."},
    {"absent-header", "`[0]` on an absent header matches nothing", try_absent_header,
     "Keep the proxy on, since it serves the rules that test the start or end of a header. Without "
     "it, such a rule also takes requests that lack the header."},
    {"raw-paths", "Paths are matched as they are sent", try_raw_paths,
     "A rule on OCI also takes other spellings of its path, which the proxy would not. Troupe "
     "keeps rules off OCI where that could lead past a closed or protected one. For exact matching "
     "everywhere, set placement: Proxy in the GatewayConfig."},
    {"condition-count", "Only predicates count towards a policy's limit of conditions",
     try_condition_count,
     "Fewer rules fit on a listener than Troupe expects, and the proxy serves those that OCI "
     "refuses. To spare the refused writes, lower limits.conditionsPerPolicy in the "
     "GatewayConfig."},
    {"service-certificate",
     "A listener with a certificate of the Certificates service may lead to a set with a bundle",
     try_service_certificate,
     "If you use certificate-ocid, Troupe moves its CA bundles to the Certificates service. Give "
     "it `manage cabundles` and `manage cabundle-associations`."},
    {"reads-match-writes", "Reads return what was written", try_reading_back,
     "Troupe remembers what each write read back as, so you need do nothing. It may write such "
     "parts once more after a restart or a failover."},
    {"new-backends", "A new backend takes traffic at once, and keeps its health through a PUT",
     try_new_backend,
     "Requests can get 502 for one health check's interval after a whole backend set changes. "
     "Troupe writes a single backend where only one differs. With placement: Proxy in the "
     "GatewayConfig, your rollouts change no backend set."},
    {"set-update", "Replacing a backend set drops no connection", try_replacing_a_set,
     "Connections to a Service are cut when several of its Pods change at once. Troupe writes a "
     "single backend where only one differs. With placement: Proxy in the GatewayConfig, your "
     "rollouts change no backend set."},
    {"udp-fail-open", "A UDP set that fails open serves while its check fails",
     try_udp_failing_open,
     "A UDPRoute with no port to check gets no traffic. Give each the annotation "
     "oke-gateway-api.jenyay.io/health-check-port."},
    {"child-etag", "A network load balancer's child takes its own ETag", try_child_etag,
     "After one refusal Troupe sends such writes with no ETag, so you need do nothing."},
});

} // namespace

std::span<const assumption> assumptions() {
  return all_assumptions;
}

doctor::check to_check(const assumption& tried, const finding& found) {
  const bool is_false = found.result == doctor::verdict::fail;
  const auto* const outcome = found.result == doctor::verdict::pass ? "Holds"
                              : is_false                            ? "Wrong"
                                                                    : "Not tried";
  return {std::string{tried.name}, found.result,
          fmt::format("{}. {}: {}.", tried.claim, outcome, found.evidence),
          is_false ? std::string{tried.consequence} : found.remedy};
}

} // namespace troupe::probe
