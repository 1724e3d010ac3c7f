#include "actors/gateway/parameters.hpp"

#include "actors/rules/resolve/settings.hpp"

namespace troupe {
namespace {

parameters unusable(std::string message) {
  return {{}, std::move(message)};
}

std::string name_of(const object_ref& ref) {
  return ref.type.kind + " " + to_string(ref.key);
}

parameters checked(const object_ref& ref, const gateway_settings& settings) {
  const auto message = rules::check_settings(settings);
  return message ? unusable(name_of(ref) + ": " + *message) : parameters{settings, {}};
}

/// A Gateway of a predecessor's class may still name one of its configs.
task<result<parameters>> load_old_config(context& self, std::optional<object_ref> ref,
                                         shared<predecessor> former) {
  if (!ref || ref->type.group == troupe_group || ref->type.kind == "ConfigMap")
    co_return co_await load_parameters(self, ref);
  const auto settings = co_await former->find_config(self, ref->key);
  co_return settings ? checked(*ref, *settings) : unusable(name_of(*ref) + " does not exist");
}

} // namespace

task<result<parameters>> load_parameters(context& self, std::optional<object_ref> ref) {
  if (!ref)
    co_return parameters{};
  const bool is_config = ref->type.group == troupe_group && ref->type.kind == "GatewayConfig";
  const bool is_config_map = ref->type.group.empty() && ref->type.kind == "ConfigMap";
  if (!is_config && !is_config_map)
    co_return unusable("parametersRef must name a GatewayConfig in group "
                       + std::string{troupe_group} + ", or a ConfigMap in group \"\"");
  if (ref->key.ns.empty())
    co_return unusable("parametersRef.namespace is required");

  if (is_config) {
    if (const auto config = co_await self.find<gateway_config>(ref->key))
      co_return checked(*ref, config->settings);
  } else {
    const auto loaded = co_await self.load<config_map>(ref->key);
    if (!loaded)
      co_return loaded.error();
    if (const auto& map = *loaded)
      co_return map->settings_rejection.empty()
          ? checked(*ref, map->settings)
          : unusable(name_of(*ref) + ": " + map->settings_rejection);
  }
  co_return unusable(name_of(*ref) + " does not exist");
}

task<result<parameters>> load_parameters(context& self, shared<gateway> subject,
                                         shared<gateway_class> its_class,
                                         shared<gateway_options> options) {
  if (!its_class)
    co_return unusable("GatewayClass " + subject->class_name + " does not exist");
  auto defaults = co_await load_parameters(self, its_class->parameters);
  if (!defaults)
    co_return defaults;
  if (defaults->message)
    co_return unusable("GatewayClass " + subject->class_name + ": " + *defaults->message);
  if (subject->parameters && !defaults->settings.allows_overrides.value_or(true))
    co_return unusable("GatewayClass " + subject->class_name
                       + " sets allowOverrides to false, so spec.infrastructure.parametersRef is "
                         "not allowed");

  const auto& former = options->former;
  auto own = co_await (former && former->is_its_name(its_class->controller_name)
                           ? load_old_config(self, subject->parameters, former)
                           : load_parameters(self, subject->parameters));
  if (!own || own->message)
    co_return own;
  auto merged = rules::overlay(defaults->settings, own->settings);
  merged.type = options->balancer_for(its_class->controller_name);
  const auto message = rules::check_complete(merged);
  if (message)
    co_return unusable(*message);
  const bool is_unrestricted =
      !its_class->parameters || defaults->settings.allows_overrides == true;
  co_return parameters{
      merged, {}, is_unrestricted, rules::network_overrides_in(defaults->settings, own->settings)};
}

} // namespace troupe
