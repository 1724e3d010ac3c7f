#include "actors/rules/status/reasons.hpp"

#include "actors/rules/resolve/oci_filters.hpp"

#include <fmt/args.h>

#include <fmt/format.h>

namespace troupe::rules {
namespace {

const char* words_for(cause what) {
  switch (what) {
  case cause::in_rule:
    return "spec.rules[{}].{}";
  case cause::in_match:
    return "matches[{}].{}";
  case cause::unsupported_field:
    return "{} is not supported";
  case cause::bad_health_check_port:
    return "the annotation for its health check port is not a port number";
  case cause::no_weighted_backend:
    return "it has no backend with a weight";
  case cause::method_match:
    return "method is not supported: an OCI condition cannot see it";
  case cause::path_pattern:
    return "path.type RegularExpression is supported only for a pattern that comes down to one "
           "path, a prefix or a suffix";
  case cause::header_pattern:
    return "{}.type RegularExpression is supported only for a pattern that comes down to one "
           "value, a prefix or a suffix";
  case cause::query_pattern:
    return "{}.type RegularExpression is supported only for a pattern that comes down to one value";
  case cause::unquotable_text:
    return "{} holds a quote, a backslash or a control character, which an OCI condition cannot";
  case cause::too_many_values:
    return "headers and queryParams number more than the {} that fit any OCI rule";
  case cause::too_long_values:
    return "headers and queryParams do not fit the {} characters of an OCI condition";
  case cause::forwarded_header:
    return "{} would be tested as the client sent it, and not as the load balancer sets it";
  case cause::repeated_query_key:
    return "{} would match any value of a repeated parameter, and not only the first";
  case cause::header_lost_on_the_way:
    return "{} would be tested as the client sent it, and may reach a backend otherwise";
  case cause::header_end:
    return "{} would be tested at one end, which Oracle does not document for a header";
  case cause::text_beyond_ascii:
    return "{} holds text beyond ASCII, which Oracle does not document for a condition";
  case cause::ambiguous_header_name:
    return "filters: {} has a name with more than letters, digits and hyphens, which OCI cannot "
           "tell apart";
  case cause::header_kept_by_oci:
    return "filters: {} is a header that OCI lets no rule change";
  case cause::text_with_variables:
    return "filters: {} holds $, a brace, a backslash or a control character, which an OCI rule "
           "cannot";
  case cause::header_changed_twice:
    return "filters: {} is changed more than once";
  case cause::response_header_on_redirect:
    return "filters: {} cannot go with a redirect, whose headers OCI does not promise to change";
  case cause::bad_redirect_path:
    return "filters: requestRedirect path.replaceFullPath must start with a slash, and hold no "
           "space, quote, query or fragment";
  case cause::conditional_redirect:
    return "filters: requestRedirect cannot depend on a header, a query parameter or the end of "
           "the path";
  case cause::control_character:
    return "{} holds a control character";
  case cause::bad_pattern:
    return "{} is not a regular expression that Troupe accepts: {}";
  case cause::bad_header_name:
    return "filters: \"{}\" is not a header's name of at most {} bytes";
  case cause::framing_header:
    return "filters: the header {} cannot be changed";
  case cause::listener_header_set:
    return "filters: the header {} is Troupe's own";
  case cause::listener_header_tested:
    return "headers[{}] is Troupe's own";
  case cause::headers_too_large:
    return "filters: a modifier may write at most {} bytes of headers";
  case cause::cors_too_large:
    return "filters: cors and the response's modifier may write at most {} bytes of headers "
           "between them";
  case cause::host_not_set_once:
    return "filters: a request has one Host, which can only be set";
  case cause::bad_host:
    return "filters: the Host \"{}\" is not a host, with or without a port";
  case cause::bad_new_path:
    return "filters: a new path must start with a slash, and hold no space, query or fragment";
  case cause::no_prefix_to_replace:
    return "backendRefs: a filter's replacePrefixMatch needs each match to be a PathPrefix";
  case cause::too_many_attempts:
    return "retry.attempts may be at most {}";
  case cause::bad_cookie:
    return "sessionPersistence.cookie needs a name that is a token, and a path that starts with a "
           "slash and holds only a URL's characters, but for the semicolon";
  case cause::bad_session_header:
    return "sessionPersistence.header.name cannot be \"{}\"";
  case cause::route_too_large:
    return "the route has {}, and the limit is {}";
  case cause::tls_policy_beyond_proxy:
    return "for the proxy, BackendTLSPolicy {} needs its authorities in a ConfigMap, and the usual "
           "TLS versions and ciphers";
  case cause::stream_dropped:
    return "its backend is not resolved, so its traffic is dropped";
  case cause::rule_gets_502:
    return "a rule's backend is not resolved, so its requests get 502";
  case cause::share_goes_to_others:
    return "{}% of the requests of spec.rules[{}] are for a backend that is not resolved, and go "
           "to its others, since OCI cannot fail a share";
  case cause::share_gets_500:
    return "a backend of spec.rules[{}] is not resolved, so its share of the requests gets 500";
  case cause::share_is_refused:
    return "a backend is not resolved, so its share of the connections is refused";
  case cause::field_beyond_oci:
    return "OCI cannot honour {}";
  case cause::match_beyond_oci:
    return "on OCI, {}";
  case cause::redirect_for_whole_listener:
    return "OCI redirects for a whole listener, before it routes";
  case cause::headers_for_whole_listener:
    return "OCI changes headers only for a whole listener";
  case cause::oci_would_answer_502:
    return "OCI could only answer 502, since {}";
  case cause::backends_need_several_sets:
    return "OCI cannot serve each of its backends from one set";
  case cause::share_under_one_percent:
    return "OCI cannot give a backend under 1% of the requests";
  case cause::rule_rejected:
    return "it is refused";
  case cause::host_taken_by_narrower_listener:
    return "a more specific listener takes its host";
  case cause::oci_cannot_answer_404:
    return "OCI cannot answer 404";
  case cause::no_backend:
    return "it has no backend";
  case cause::grpc_to_plaintext:
    return "OCI's GRPC listener speaks only TLS to backends";
  case cause::placement_is_proxy:
    return "its placement is Proxy";
  case cause::port_passed_through:
    return "its port is passed through";
  case cause::client_certificate_shown:
    return "only the proxy shows backends the Gateway's client certificate";
  case cause::client_cert_header_guarded:
    return "its Service is told of clients' certificates in Client-Cert, and OCI would let a "
           "client send that header";
  case cause::policy_needs_proxy:
    return "only the fallback proxy can enforce {}";
  case cause::identity_header_guarded:
    return "its Service gets headers from an authoriser, and OCI would let a client send those";
  case cause::rollout_would_fail:
    return "a rollout would fail requests on OCI; to go straight from there, {}";
  case cause::hidden_by_guard:
    return "OCI cannot tell its requests from those of a rule above it";
  case cause::could_bypass_rule:
    return "a path with .., // or a needless escape could reach its Service past a rule that is "
           "closed, redirects or has a policy, and OCI cannot refuse one";
  case cause::could_bypass_policy:
    return "a TrafficPolicy protects its Service, and only the fallback proxy can keep a request "
           "from getting round that";
  case cause::share_without_endpoints:
    return "Service {} has no ready endpoint, and OCI would give its share to the others";
  case cause::refused_by_oci:
    return "OCI has refused it: {}";
  case cause::guard_refused_by_oci:
    return "OCI has refused the guard that must come before it: {}";
  case cause::sessions_kept_on_proxy:
    return "its Service keeps sessions, and has another rule on the proxy";
  case cause::no_room_for_set:
    return "OCI has no room beyond its {} backend sets";
  case cause::no_room_for_conditions:
    return "OCI has no room for it, with any guards that it needs, in {}";
  case cause::awaiting_health_check:
    return "it goes straight from OCI once OCI finds its backends healthy";
  case cause::awaiting_end_of_rollout:
    return "it stays there until its Pods have stopped changing, and then goes straight from OCI";
  case cause::nodes_follow_pods:
    return "Service {} needs externalTrafficPolicy: Cluster";
  case cause::unready_pods_published:
    return "Service {} must not set publishNotReadyAddresses";
  case cause::unprotected_pods:
    return "every Pod of Service {} needs the readiness gate {}, and a preStop hook that outlasts "
           "{} of OCI's writes, such as a sleep of {} s";
  case cause::rule_suspended:
    return "spec.rules[{}] is suspended, so its requests get 502: {}";
  case cause::rule_gets_500:
    return "spec.rules[{}] gets 500: {}";
  case cause::policy_is_invalid:
    return "{} is not valid, so it admits no one: {}";
  case cause::policy_closes_stream:
    return "{} has externalAuth, which needs HTTP, so it admits no connection";
  case cause::grpc_needs_tls_policy:
    return "OCI's GRPC listener speaks only TLS to backends, so each of its Services needs a "
           "BackendTLSPolicy";
  case cause::route_on_port_frozen:
    return "the port's rule sets stay as they are while a route on it is quarantined, or keeps its "
           "old rules";
  case cause::header_modifiers_differ:
    return "its filters ({}) are not the same as those of {}, and OCI changes headers alike for "
           "all of {}";
  case cause::filters_past_limit:
    return "its filters do not fit OCI's limit of {}";
  case cause::redirect_overlaps_rule:
    return "its RequestRedirect would take the requests of {} on {}, since OCI redirects before it "
           "routes";
  case cause::takes_refused_requests:
    return "it would get the requests of {}, which came first and cannot be served; mend or delete "
           "that rule, or turn the fallback proxy on";
  case cause::not_considered:
    return "it is not considered for a rule set";
  case cause::grpc_needs_modern_tls:
    return "a GRPCRoute needs TLS 1.2 or later on port {}, and cipher suites whose names start "
           "with oci-default-http2";
  case cause::grpc_in_the_clear:
    return "OCI serves no gRPC on port {}, which has no TLS";
  case cause::port_stays_at_oci:
    return "{1}; the fallback proxy could serve it, but {0}";
  case cause::port_carries_other_kind:
    return "port {} carries {}s, and OCI cannot mix the kinds on it; give gRPC a port of its own";
  case cause::route_past_set_limit:
    return "the route does not fit OCI's limit of {} backend sets per load balancer; each Service "
           "port takes one, as do a weighted rule and the default set";
  case cause::route_past_policy_limit:
    return "the route does not fit OCI's limit of {} per routing policy; it needs {} on port {}";
  case cause::keeps_old_rules:
    return "{}; it keeps the rules that it had";
  case cause::falls_to_broader_route:
    return "{}; nor is there room for a guard, so a broader route gets requests that it would take";
  case cause::guarded_too_widely:
    return "{}; for want of room, OCI fails a broader route's requests too if their paths start "
           "like its own";
  case cause::listener_has_older_route:
    return "listener {} belongs to the older {} {}, since OCI sends all that reaches a port to one "
           "backend set";
  case cause::tls_listener_has_older_route:
    return "listener {} belongs to the older {} {}, since OCI does not route by SNI";
  case cause::hosts_have_older_routes:
    return "all its connections to listener {} go to older routes, such as {} {}";
  case cause::tcp_and_udp_backends_differ:
    return "OCI sends a port's TCP and UDP to the same backends, so its backendRefs must be those "
           "of the older {} {}";
  case cause::several:
  case cause::broken_backend:
    break;
  }
  return "{}";
}

} // namespace

std::string describe(const reason& why) {
  const auto grounds = map_to_vector(why.because, [](const auto& each) { return describe(each); });
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const auto& each : why.arguments)
    arguments.push_back(each);
  arguments.push_back(join(grounds, why.what == cause::rule_gets_500 ? "; and " : "; "));
  return fmt::vformat(words_for(why.what), arguments);
}

std::string describe(const boxed<reason>& why) {
  return why ? describe(*why) : "";
}

std::string describe(const std::optional<reason>& why) {
  return why ? describe(*why) : "";
}

} // namespace troupe::rules
