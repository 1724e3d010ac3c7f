#include "actors/load_balancer/read_back_forms.hpp"

#include "messages/base/collections.hpp"
#include "messages/base/http_text.hpp"

namespace troupe {
namespace {

// What decides where requests go, and how safely, is no matter of spelling. If that differs, the
// write has not taken, or someone has changed the part since.

auto essence_of(const std::optional<oci::tls_settings>& tls) {
  const auto settings = tls.value_or(oci::tls_settings{});
  return std::tuple{tls.has_value(), settings.certificate_name, settings.certificate_id,
                    settings.verify_depth > 0};
}

auto essence_of(const oci::backend_set& set) {
  return std::pair{set.backends, essence_of(set.tls)};
}

auto essence_of(const oci::routing_policy& policy) {
  return map_to_vector(policy.rules,
                       [](const auto& rule) { return std::pair{rule.name, rule.backend_set}; });
}

auto essence_of(const oci::listener& listener) {
  return std::tuple{listener.port,      listener.default_backend_set, listener.routing_policy,
                    listener.hostnames, listener.rule_sets,           essence_of(listener.tls)};
}

auto essence_of(const oci::rule_set& set) {
  return set.rules.size();
}

auto essence_of(const oci::virtual_hostname& host) {
  return to_lower(host.hostname);
}

auto essence_of(const oci::certificate& bundle) {
  return bundle.name;
}

} // namespace

bool read_back_forms::restore(oci::configuration& config) {
  const auto last = std::exchange(last_write_, std::nullopt);
  const bool has_learnt = last && learn(*last, config);
  oci::for_each_child_kind([&](auto children) {
    for (const auto& [name, form] : read_.*children)
      if (const auto found = (config.*children).find(name);
          found != (config.*children).end() && found->second == form)
        found->second = (written_.*children).at(name);
  });
  return has_learnt;
}

bool read_back_forms::learn(const oci::write& change, const oci::configuration& config) {
  const auto learn_part = [&]<class Part>(const Part& sent) {
    if constexpr (oci::is_child<Part>) {
      const auto children = std::get<oci::children_member<Part>>(oci::child_kinds);
      const bool was_known = (written_.*children).erase(sent.name) > 0;
      (read_.*children).erase(sent.name);
      const auto* const found = find_or_null(config.*children, sent.name);
      if (found != nullptr && *found != sent && essence_of(*found) == essence_of(sent)) {
        (written_.*children)[sent.name] = sent;
        (read_.*children)[sent.name] = *found;
        return !was_known;
      }
    }
    return false;
  };
  return std::visit(learn_part, change.part);
}

} // namespace troupe
