#include "actors/load_balancer/aliased_cloud.hpp"

#include "actors/rules/observed/name_aliases.hpp"

namespace troupe {

bool aliased_cloud::use_aliases_of(const std::vector<shared<gateway_intent>>& intents) {
  name_aliases all;
  for (const auto& intent : intents)
    for (const auto part :
         {&name_aliases::listeners, &name_aliases::policies, &name_aliases::backend_sets,
          &name_aliases::certificates, &name_aliases::rules})
      (all.*part).merge(string_map{intent->aliases.*part});
  return std::exchange(aliases_, all) != all;
}

oci::write aliased_cloud::as_stored(oci::write change) const {
  return rules::with_stored_names(std::move(change), aliases_);
}

std::string aliased_cloud::stored_set_name(std::string name) const {
  for (const auto& [stored, ours] : aliases_.backend_sets)
    if (ours == name)
      return stored;
  return name;
}

reply<oci::load_balancer> aliased_cloud::get(std::string id) {
  return real_.get(std::move(id)).edited([aliases = aliases_](oci::load_balancer& found) {
    found.config = rules::with_our_names(std::move(found.config), aliases);
  });
}

reply<std::string> aliased_cloud::get_health(std::string id, oci::backend_id backend) {
  backend.backend_set = stored_set_name(std::move(backend.backend_set));
  return real_.get_health(std::move(id), std::move(backend));
}

reply<oci::health_summary> aliased_cloud::get_health_summary(std::string id,
                                                             std::string backend_set) {
  if (!backend_set.empty())
    return real_.get_health_summary(std::move(id), stored_set_name(std::move(backend_set)));
  return real_.get_health_summary(std::move(id), {})
      .edited([aliases = aliases_.backend_sets](oci::health_summary& summary) {
        for (auto* sets : {&summary.warning, &summary.critical, &summary.unknown})
          for (const auto& [stored, ours] : aliases)
            if (sets->erase(stored) > 0)
              sets->insert(ours);
      });
}

reply<std::string> aliased_cloud::apply(std::string id, oci::write change, oci::write_guard guard) {
  return real_.apply(std::move(id), as_stored(std::move(change)), std::move(guard));
}

} // namespace troupe
