#include "adapters/doctor/sites.hpp"

#include "actors/gateway/parameters.hpp"
#include "actors/rules/core/conditions.hpp"

namespace troupe::doctor {
namespace {

using site_map = std::map<object_key, site>;

site site_with(site named, const result<parameters>& loaded) {
  if (!loaded)
    named.rejection = to_string(loaded.error());
  else if (loaded->message)
    named.rejection = *loaded->message;
  else
    named.settings = loaded->settings;
  return named;
}

task<outcome> note_class(context& self, shared<gateway_options> options, site_map* into) {
  const auto subject = self.subject<gateway_class>();
  const auto& key = subject->meta.key;
  if (options->answers_to(subject->controller_name)) {
    auto& noted = (*into)[key] = site_with({"GatewayClass " + key.name, key.name},
                                           co_await load_parameters(self, subject->parameters));
    noted.settings.type = options->balancer_for(subject->controller_name);
  }
  co_return outcome{};
}

task<outcome> note_gateway(context& self, shared<gateway_options> options, site_map* into) {
  const auto subject = self.subject<gateway>();
  const auto its_class = co_await self.find<gateway_class>({"", subject->class_name});
  if (options->controller_of(*subject, its_class.get()))
    (*into)[subject->meta.key] =
        site_with({"Gateway " + to_string(subject->meta.key), subject->class_name, subject},
                  co_await load_parameters(self, subject, its_class, options));
  co_return outcome{};
}

} // namespace

std::string site::load_balancer_id() const {
  if (subject && subject->record && subject->record->current)
    return subject->record->current->id;
  return settings.load_balancer_id.value_or("");
}

bool site::is_programmed() const {
  return subject && rules::is_true(subject->status.conditions, "Programmed");
}

bool is_class_in_use(const site& place, const std::vector<site>& all) {
  return !place.subject && std::ranges::any_of(all, [&](const site& each) {
    return each.subject && each.class_name == place.class_name;
  });
}

std::set<std::string> load_balancer_ids(const std::vector<site>& sites) {
  auto ids = map_to_set(sites, &site::load_balancer_id);
  ids.erase("");
  return ids;
}

std::string first_compartment(const std::vector<site>& sites) {
  for (const auto& each : sites)
    if (each.settings.compartment_id)
      return *each.settings.compartment_id;
  return {};
}

std::vector<site> sites_in(plan::plan_request request) {
  const auto options = share(plan::extended_options(request));
  // A class has no namespace, so it sorts first.
  site_map found;
  run_offline({{controller_for<gateway_class>(
                    [&](context& self) { return note_class(self, options, &found); }),
                controller_for<gateway>(
                    [&](context& self) { return note_gateway(self, options, &found); })},
               std::move(request.live->objects),
               request.live->fetch});
  return map_to_vector(found, &site_map::value_type::second);
}

} // namespace troupe::doctor
