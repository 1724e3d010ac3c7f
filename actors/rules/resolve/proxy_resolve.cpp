#include "actors/rules/resolve/proxy_resolve.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/resolve/proxy_flaws.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

/// OCI's weights run from 1 to 100.
bool has_tiny_share(const backend_group& group) {
  std::int64_t total = 0;
  for (const auto& each : group.members)
    total += each.weight;
  return std::ranges::any_of(
      group.members, [&](const auto& each) { return std::int64_t{100} * each.weight < total; });
}

std::string why_oci_cannot(const route_rule& written, const resolved_rule& native) {
  if (!written.unsupported_fields.empty())
    return "OCI cannot honour " + written.unsupported_fields.front();
  if (!native.dropped_matches.empty())
    return "on OCI, " + obstacle_to(native.dropped_matches.front()).value_or("");
  if (written.redirection)
    return "OCI redirects for a whole listener, before it routes";
  if (!written.header_edits.empty())
    return "OCI changes headers only for a whole listener";
  if (!native.backends)
    return "OCI could only answer 502, since " + native.why_closed;
  if (std::ranges::any_of(native.backends->members, &weighted_backend::is_left_out))
    return "OCI cannot serve each of its backends from one set";
  return has_tiny_share(*native.backends) ? "OCI cannot give a backend under 1% of the requests"
                                          : "";
}

class proxy_resolver {
public:
  proxy_resolver(const route& subject, const referents& found, const backend_security& security,
                 const resolution& native)
      : subject_(subject), found_(found), security_(security), resolved_{native.rules} {}

  resolution resolve() && {
    for (std::size_t index = 0; index < resolved_.rules.size(); ++index)
      resolved_.rules[index].proxied = resolve_rule(index);
    return std::move(resolved_);
  }

private:
  proxy_rule resolve_rule(std::size_t index) {
    const auto& written = subject_.rules[index];
    const auto& native = resolved_.rules[index];
    proxy_rule served{written.filters};
    served.why_needed = why_oci_cannot(written, native);
    std::ranges::copy_if(native.dropped_matches, std::back_inserter(served.further_matches),
                         [](const route_match& match) { return !flaw_in(match); });
    for (const auto& ref : written.backends)
      add_backend(served, ref);

    if (const auto wrong = flaw_in(written)) {
      resolved_.unsupported.push_back(fmt::format("spec.rules[{}].{}", index, *wrong));
      return {.further_matches = served.further_matches, .why_needed = "it is refused"};
    }
    if (served.handicap.empty() && !std::ranges::all_of(served.backends, [](const auto& each) {
          return each.destination.has_value();
        }))
      resolved_.backend_trouble = fmt::format(
          "a backend of spec.rules[{}] is not resolved, so its share of the requests gets 500",
          index);
    return served;
  }

  void add_backend(proxy_rule& served, const backend_ref& ref) {
    const auto led = follow(subject_, ref, found_, security_.policies);
    auto broken = led.broken;
    std::optional<upstream> destination;
    if (!broken)
      destination = reach(led, broken, served.handicap);
    if (!resolved_.broken_reference)
      resolved_.broken_reference = broken;
    if (ref.weight > 0)
      served.backends.push_back({std::move(destination), ref.weight, ref.headers});
  }

  std::optional<upstream> reach(const backend_port& led, std::optional<rejection>& broken,
                                std::string& handicap) const {
    const auto& protocol = led.port->app_protocol;
    upstream destination{led.target, &subject_.route_kind() == &grpc_route::type
                                         || protocol == "kubernetes.io/h2c" || protocol == "grpc"};
    const auto& [policy, misses_its_port] = led.governed;
    if (!policy && !expects_tls(*led.port))
      return destination;
    if (!policy) {
      broken = led.cannot_speak("no BackendTLSPolicy");
      return std::nullopt;
    }
    const auto& key = policy->meta.key;
    if (!misses_its_port && security_.trust_for_proxy.contains(key)) {
      destination.tls = security_.trust_for_proxy.at(key);
      return destination;
    }
    if (!misses_its_port && security_.trust.contains(key))
      handicap = "for the proxy, BackendTLSPolicy " + to_string(key)
                 + " needs its authorities in a ConfigMap, and the usual TLS versions and ciphers";
    else
      broken = led.policy_is_bad();
    return std::nullopt;
  }

  const route& subject_;
  const referents& found_;
  const backend_security& security_;
  resolution resolved_;
};

} // namespace

resolution resolve_for_proxy(const route& subject, const referents& found,
                             const backend_security& security, const resolution& native) {
  return subject.id().is_stream() ? native
                                  : proxy_resolver{subject, found, security, native}.resolve();
}

} // namespace troupe::rules
