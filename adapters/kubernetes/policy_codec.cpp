#include "adapters/kubernetes/gateway_codecs.hpp"

namespace troupe::kubernetes {
namespace {

void fill_policy(json::view source, backend_tls_policy& into) {
  const auto spec = source["spec"];
  const auto& ns = into.meta.key.ns;
  for (const auto& ref : spec["targetRefs"].items())
    if (decode_group_kind(ref) == group_kind{"", "Service"})
      into.targets.push_back({{ns, ref["name"].text()}, ref["sectionName"].text()});

  const auto validation = spec["validation"];
  into.authorities = decode_refs(validation["caCertificateRefs"], ns);
  into.options = spec["options"].text_map();
  if (!validation["wellKnownCACertificates"].text().empty())
    into.unsupported_fields.emplace_back("spec.validation.wellKnownCACertificates");
  if (!validation["subjectAltNames"].items().empty())
    into.unsupported_fields.emplace_back("spec.validation.subjectAltNames");
  into.status = decode_parent_entries(source["status"]["ancestors"], "ancestorRef");
}

json::value encode_policy_status(const backend_tls_policy& subject) {
  return json::object{}.add("ancestors", encode_parent_entries(subject.status, "ancestorRef"));
}

} // namespace

codec backend_tls_policy_codec() {
  auto policies = codec_for<backend_tls_policy>(fill_policy);
  policies.encode_status = encoder(encode_policy_status);
  return policies;
}

} // namespace troupe::kubernetes
