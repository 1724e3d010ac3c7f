#include "actors/rules/compile/ca_bundles.hpp"

namespace troupe::rules {
namespace {

bool trusts_only_own_bundles_in_service(const oci::backend_set& set) {
  return set.tls && !set.tls->authority_ids.empty()
         && std::ranges::all_of(set.tls->authority_ids, oci::is_in_service);
}

/// OCI's words for that are not known, so any refusal counts. Once a bundle has moved, it shows
/// that they all must.
bool must_all_move(const oci::configuration& wanted, const oci::configuration& observed,
                   const refusals& refused) {
  return std::ranges::any_of(wanted.listeners,
                             [](const auto& each) {
                               return each.second.tls && !each.second.tls->certificate_id.empty();
                             })
         && (!refused.empty()
             || std::ranges::any_of(observed.backend_sets | std::views::values,
                                    trusts_only_own_bundles_in_service));
}

bool has_own_bundle(const oci::backend_set& set, const oci::configuration& wanted) {
  return set.tls && set.tls->verify_depth > 0
         && !find_or_empty(wanted.certificates, set.tls->certificate_name).authorities.empty();
}

/// The set then keeps the bundle that works, so that its endpoints can still be written.
bool is_move_refused(const oci::backend_set& set, const oci::configuration& observed,
                     const refusals& refused) {
  const auto& present = find_or_empty(observed.backend_sets, set.name).tls;
  return refused.of(set).times > 0 && present && !present->certificate_name.empty();
}

std::string first_certificate_in(const std::string& pem) {
  return pem.substr(0, pem.find("-----BEGIN", pem.find("-----END")));
}

} // namespace

void store_ca_bundles(oci::configuration& wanted, const oci::configuration& observed,
                      const refusals& refused, remarks_by_set& remarks) {
  const bool all_move = must_all_move(wanted, observed, refused);
  std::set<std::string> left;
  for (auto& [name, set] : wanted.backend_sets) {
    if (!has_own_bundle(set, wanted)
        || (set.tls->authority_ids.empty()
            && (!all_move || is_move_refused(set, observed, refused))))
      continue;
    auto& tls = *set.tls;
    const oci::certificate moved{.name = oci::name_in_service(tls.certificate_name),
                                 .authorities =
                                     wanted.certificates.at(tls.certificate_name).authorities};
    if (const auto& refusal = refused.of(moved);
        refusal.times == 0 || observed.certificates.contains(moved.name)) {
      wanted.certificates[moved.name] = moved;
      tls.authority_ids.insert(moved.name);
    } else if (tls.authority_ids.empty()) {
      continue;
    } else {
      remarks[name] = "OCI trusts only the BackendTLSPolicy's trusted-ca-bundle-ocids, and not its "
                      "caCertificateRefs: "
                      + refusal.words;
    }
    left.insert(std::exchange(tls.certificate_name, {}));
  }
  for (const auto& [name, set] : wanted.backend_sets)
    if (set.tls)
      left.erase(set.tls->certificate_name);
  std::erase_if(wanted.certificates, [&](const auto& each) { return left.contains(each.first); });
  for (auto& [name, bundle] : wanted.certificates)
    if (bundle.chain.empty() && !oci::is_in_service(name) && refused.of(bundle).times % 2 == 1)
      bundle.chain = first_certificate_in(bundle.authorities);
}

} // namespace troupe::rules
