#include "actors/load_balancer/plan_basis.hpp"

#include "actors/rules/progress/progress.hpp"

namespace troupe {

std::optional<std::string> plan_basis::reason_to_spare(const gateway_intent& intent) const {
  const bool is_shared = !inputs.serving.empty() || !inputs.frozen_ports.empty();
  return rules::reason_to_spare(intent, observed, is_shared, state.ours.naming, here);
}

bool plan_basis::is_to_be_destroyed() const {
  return std::ranges::any_of(inputs.intents, [this](const auto& intent) {
    return intent->wants == gateway_intent::action::destroy && !reason_to_spare(*intent);
  });
}

// A CA bundle in the Certificates service would outlast the load balancer, as would its security
// group and its logs. OCI deletes no load balancer that has a firewall.
bool plan_basis::is_ready_to_be_destroyed() const {
  const auto would_leak = [this](const auto& certificate) {
    return oci::is_in_service(certificate.first) && state.ours.naming.is_ours(certificate.first)
           && !services.supply.refused.of(certificate.second).is_final();
  };
  const auto has_edge = [](const auto& intent) { return !intent->recorded_edge.empty(); };
  return is_to_be_destroyed() && std::ranges::none_of(observed.config.certificates, would_leak)
         && std::ranges::none_of(inputs.intents, has_edge);
}

std::optional<oci::write> plan_basis::tag_write() const {
  auto tags = here.tags_for(observed, inputs.intents);
  if (tags == observed.tags)
    return std::nullopt;
  return oci::write{oci::write::verb::update, oci::free_form_tags{std::move(tags)}};
}

} // namespace troupe
