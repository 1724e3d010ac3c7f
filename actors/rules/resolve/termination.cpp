#include "actors/rules/resolve/termination.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/resolve/tls_options.hpp"
#include "messages/kinds/listener_set.hpp"
#include "messages/proxy/passed_port.hpp"

#include <fmt/core.h>

namespace troupe::rules {
namespace {

const std::string bad_certificate = "InvalidCertificateRef";

client_validation validation_for(const listener& listener, const gateway& parent) {
  if (!listener.tls.client_authorities.empty())
    return {listener.tls.client_authorities};
  // A Gateway's own `tls` asks for client certificates on HTTPS listeners only.
  if (listener.protocol != "HTTPS")
    return {};
  return find_or(parent.validation_by_port, listener.port, parent.default_validation);
}

reference certificate_reference(const listener& listener, const gateway& parent,
                                const object_ref& target) {
  return listener.set ? reference{listener_set::type.name, listener.set->ns, target}
                      : reference{gateway::type.name, parent.meta.key.ns, target};
}

/// A wildcard in a certificate stands for one label only.
bool is_named_by(const std::set<std::string>& names, const std::string& hostname) {
  return names.contains(hostname) || (!is_wildcard(hostname) && names.contains(wider(hostname)));
}

/// Empty if the Secret has a key pair that is of use.
std::string problem_with(const shared<secret>& holder, wall_time now) {
  if (!holder)
    return "it does not exist";
  if (!holder->keys)
    return holder->keys_rejection.empty() ? "it cannot be read" : holder->keys_rejection;
  if (holder->keys->expires_at <= now)
    return "its certificate expired at " + to_timestamp(holder->keys->expires_at);
  return {};
}

class termination_resolver {
public:
  termination_resolver(const listener& listener, const gateway& parent, const referents& found,
                       wall_time now)
      : listener_(listener), parent_(parent), found_(found), now_(now) {}

  resolved_termination resolve() && {
    auto read = read_listener_options(listener_.tls.options);
    if (!read)
      return {.rejected = {{"UnsupportedValue", "tls." + read.error().message}}};
    termination_ = std::move(*read);
    if (const auto why = unsupported_mix())
      return {.rejected = {{"UnsupportedValue", *why}}};

    if (listener_.protocol == "TLS")
      termination_.protocol = oci::tcp_protocol;
    if (!termination_.certificates.empty())
      termination_.certificates.front().hostname = listener_.hostname;
    else
      add_certificates();
    add_client_authorities();
    if (!resolved_.rejected && !termination_.certificates.empty())
      resolved_.tls_termination = std::move(termination_);
    return std::move(resolved_);
  }

private:
  std::optional<std::string> unsupported_mix() const {
    const auto validation = validation_for(listener_, parent_);
    const bool has_certificate_id = !termination_.certificates.empty();
    if (listener_.tls.is_passthrough)
      return "tls.mode Passthrough is not supported on an HTTPS listener";
    if (listener_.protocol == "TLS" && !termination_.protocol.empty())
      return "the option " + protocol_option + " is only for HTTPS listeners";
    if (has_certificate_id && !listener_.tls.certificates.empty())
      return "tls.certificateRefs cannot go with the option " + certificate_option;
    if (validation.allows_insecure_fallback && !listener_.can_pass_through)
      return "spec.tls.frontend mode AllowInsecureFallback needs a port that can be passed through "
             "to the fallback proxy: OCI either demands a "
             "valid client certificate, or asks for none";
    if (has_certificate_id && !validation.authorities.empty())
      return "spec.tls.frontend cannot go with the option " + certificate_option
             + ": OCI takes clients' authorities only beside a certificate from a Secret";
    return std::nullopt;
  }

  void add_certificates() {
    if (listener_.tls.certificates.empty())
      note_broken({bad_certificate, "tls names no certificate"});
    for (const auto& target : listener_.tls.certificates) {
      const bool is_first = &target == &listener_.tls.certificates.front();
      if (const auto forbidden = check_target(target)) {
        note_broken(*forbidden);
        if (is_first)
          return;
        continue;
      }
      const auto keys = keys_in(target);
      if (is_first || !keys)
        termination_.certificates.push_back({listener_.hostname, target.key, "", keys});
      else
        add_further(target, *keys);
      if (keys)
        names_so_far_.insert(keys->dns_names.begin(), keys->dns_names.end());
    }
  }

  void add_further(const object_ref& target, const key_pair& keys) {
    const auto before = termination_.certificates.size();
    for (const auto& name : keys.dns_names)
      if (listener_.protocol == "HTTPS" && name != listener_.hostname
          && covers(listener_.hostname, name) && !is_named_by(names_so_far_, name))
        termination_.certificates.push_back({name, target.key, "", keys});
    if (termination_.certificates.size() == before)
      resolved_.remark += fmt::format("; {} is not used, since it adds no hostname, and OCI "
                                      "presents one certificate for each",
                                      describe(target));
  }

  std::optional<rejection> check_target(const object_ref& target) const {
    if (!names_a<secret>(target))
      return rejection{bad_certificate, describe(target) + " is not a Secret"};
    return check_grant(certificate_reference(listener_, parent_, target), found_);
  }

  std::optional<key_pair> keys_in(const object_ref& target) {
    const auto& holder = find_or_empty(found_.secrets, target.key);
    auto message = problem_with(holder, now_);
    if (message.empty() && holder->keys.value().is_ecdsa && !suits_ecdsa(termination_.cipher_suite))
      message = "its key is ECDSA, and the cipher suite " + termination_.cipher_suite
                + " is for RSA only";
    if (message.empty())
      return holder->keys;
    note_broken({bad_certificate, describe(target) + ": " + message});
    return std::nullopt;
  }

  void add_client_authorities() {
    const auto refs = authority_references(listener_, parent_);
    auto gathered = gather_authorities(refs, found_, "InvalidCACertificateKind");
    if (gathered.broken_reference) {
      note_broken(*gathered.broken_reference);
      if (gathered.pem.empty())
        resolved_.rejected = {"NoValidCACertificate", gathered.broken_reference->message};
    }
    termination_.client_authorities = std::move(gathered.pem);
    termination_.admits_any_client = admits_any_client(listener_, parent_);
  }

  void note_broken(rejection why) {
    if (!resolved_.broken_reference)
      resolved_.broken_reference = std::move(why);
  }

  const listener& listener_;
  const gateway& parent_;
  const referents& found_;
  wall_time now_;
  termination termination_;
  std::set<std::string> names_so_far_;
  resolved_termination resolved_;
};

} // namespace

std::vector<reference> authority_references(const listener& listener, const gateway& parent) {
  return map_to_vector(validation_for(listener, parent).authorities, [&](const auto& target) {
    return reference{gateway::type.name, parent.meta.key.ns, target};
  });
}

bool validates_clients(const listener& listener, const gateway& parent) {
  const auto validation = validation_for(listener, parent);
  return !validation.authorities.empty() && !validation.allows_insecure_fallback;
}

bool admits_any_client(const listener& listener, const gateway& parent) {
  return validation_for(listener, parent).allows_insecure_fallback;
}

std::vector<reference> references_of(const listener& listener, const gateway& parent) {
  auto refs = authority_references(listener, parent);
  for (const auto& target : listener.tls.certificates)
    refs.push_back(certificate_reference(listener, parent, target));
  return refs;
}

resolved_termination resolve_termination(const listener& listener, const gateway& parent,
                                         const referents& found, wall_time now) {
  return termination_resolver{listener, parent, found, now}.resolve();
}

reference client_certificate_reference(const gateway& parent) {
  return {gateway::type.name, parent.meta.key.ns, parent.client_certificate.value()};
}

std::pair<std::optional<host_certificate>, std::optional<rejection>>
resolve_client_certificate(const gateway& parent, const referents& found, wall_time now) {
  const std::string invalid = "InvalidClientCertificateRef";
  const auto ref = client_certificate_reference(parent);
  if (!names_a<secret>(ref.target))
    return {{}, {{invalid, describe(ref.target) + " is not a Secret"}}};
  if (const auto forbidden = check_grant(ref, found))
    return {{}, forbidden};
  const auto& holder = find_or_empty(found.secrets, ref.target.key);
  auto problem = problem_with(holder, now);
  if (const auto why = problem.empty() ? why_not_for_proxy(holder->keys.value()) : std::nullopt)
    problem = "its certificate " + *why;
  if (problem.empty())
    return {host_certificate{.secret_key = ref.target.key, .keys = holder->keys}, {}};
  return {host_certificate{.secret_key = ref.target.key},
          {{invalid, describe(ref.target) + ": " + problem}}};
}

std::optional<std::string> why_not_for_proxy(const key_pair& keys) {
  if (keys.is_weak)
    return "has a key or a signature that is too weak for the proxy";
  if (joined_pem(keys).reveal().size() > largest_joined_pem)
    return fmt::format("passes, with its key, the proxy's limit of {} KiB",
                       largest_joined_pem / 1024);
  return std::nullopt;
}

} // namespace troupe::rules
