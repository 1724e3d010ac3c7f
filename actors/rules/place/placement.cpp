#include "actors/rules/place/placement.hpp"

#include "actors/rules/table/client_certificates.hpp"

namespace troupe::rules {

void placed_route::attach_to(const served_listener& served, const names& naming) {
  const auto& intent = *served.gateway->intent;
  parents.insert(served.owner());
  mode = std::max(mode, intent.traffic.mode());
  if (intent.client_certificate && (served.spec->is_http() || served.tls_termination() != nullptr)
      && std::ranges::any_of(report->rules, has_backend_tls))
    client_certificates.insert(naming.client_certificate(*intent.client_certificate));
}

} // namespace troupe::rules
