#include "adapters/manifests/common_schemas.hpp"
#include "adapters/manifests/kinds.hpp"

namespace troupe::manifests {
namespace {

void check_source_of_trust(const field& validation) {
  const bool has_references = validation["caCertificateRefs"].size() > 0;
  if (has_references == static_cast<bool>(validation["wellKnownCACertificates"]))
    validation.reject("needs either caCertificateRefs or wellKnownCACertificates, and not both");
}

schema validation() {
  const auto uri = text(1, 253) & matching("^[^:/?#]+://", "a URI, such as spiffe://shop/cart");
  const auto other_name =
      tagged_union({{"Hostname", {"hostname", hostname()}}, {"URI", {"uri", uri}}});
  const auto well_known = text(1, 253)
                          & matching("^(System|" + domain_expression
                                         + "/([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9])$",
                                     "System, or a name such as example.com/authorities");
  return record({required("hostname", dns_name()),
                 {"caCertificateRefs", list_of(local_reference(), 0, 8)},
                 {"wellKnownCACertificates", well_known},
                 {"subjectAltNames", list_of(other_name, 0, 5)}})
         & check_source_of_trust;
}

} // namespace

schema backend_tls_policy_schema() {
  const auto target = record({required("group", group_name()),
                              required("kind", kind_name()),
                              required("name", object_name()),
                              {"sectionName", dns_name()}});
  const auto spec = record({
      required("targetRefs", list_of(target, 1, 16) & distinct_sections("target")),
      required("validation", validation()),
      {"options", map_of(text(0, 4096), 16)},
  });
  return object_with(dns_name(), {required("spec", spec), {"status", open_record()}});
}

} // namespace troupe::manifests
