// Beside each object's own actor runs one that removes the old controller's finalizers from it,
// once no Gateway that it bears on is held any more.

#include "adapters/takeover/takeover.hpp"

#include "actors/common/reads.hpp"
#include "adapters/takeover/old_controller.hpp"
#include "adapters/takeover/old_objects.hpp"
#include "messages/kinds/backend_tls_policy.hpp"

#include <algorithm>

namespace troupe::takeover {
namespace {

struct sweep_options {
  shared<gateway_options> gateways;
  shared<old_controller> old;
};

bool is_old_finalizer(const std::string& name) {
  return name.starts_with(old_group + "/");
}

template <class T>
task<result<done>> remove_old_finalizers(context& self) {
  auto changed = *self.subject<T>();
  if (std::erase_if(changed.meta.finalizers, is_old_finalizer) == 0)
    co_return done{};
  co_return co_await self.save(object_part::metadata, std::move(changed));
}

template <class T>
std::set<object_key> gateways_of(const T& subject) {
  std::set<object_key> keys;
  for (const auto& entry : subject.status)
    keys.insert(entry.parent.resolved_from(subject.meta.key.ns));
  if constexpr (requires { subject.parents; })
    for (const auto& parent : subject.parents)
      keys.insert(parent.resolved_from(subject.meta.key.ns));
  return keys;
}

/// For a route or a policy.
template <class T>
task<outcome> sweep(context& self, sweep_options options) {
  const auto subject = self.subject<T>();
  if (std::ranges::none_of(subject->meta.finalizers, is_old_finalizer)
      || !(co_await options.old->find_running(self)).empty())
    co_return done{};
  for (const auto& key : gateways_of(*subject))
    if ((co_await find_our_gateway(self, key, options.gateways)).is_held)
      co_return done{};
  co_return co_await remove_old_finalizers<T>(self);
}

/// For a Gateway that has moved to one of Troupe's own classes.
task<result<done>> remove_verdict(context& self) {
  auto changed = *self.subject<gateway>();
  if (std::erase_if(changed.status.conditions,
                    [](const condition& each) { return each.type == taken_over_condition; })
      == 0)
    co_return done{};
  co_return co_await self.save(object_part::status, std::move(changed));
}

task<outcome> sweep_gateway(context& self, sweep_options options) {
  const auto subject = self.subject<gateway>();
  const auto ours = co_await find_our_gateway(self, self.subject_key(), options.gateways);
  if (!ours.subject || ours.is_held)
    co_return done{};
  if (!options.old->is_its_name(ours.controller_name))
    co_return co_await remove_verdict(self);
  // The cache's copy may be newer than this actor's, and it is this one that is written back.
  if (!subject->record && !subject->meta.deleting)
    co_return done{};
  const auto saved = co_await save_verdict(self, std::nullopt);
  // It is too late for Troupe's own finalizer, so the old one must last until the clean-up is done.
  if (!saved || (subject->meta.deleting && subject->record))
    co_return saved;
  co_return co_await remove_old_finalizers<gateway>(self);
}

template <class T>
controller sweeper_of(task<outcome> (*reconcile)(context&, sweep_options),
                      const sweep_options& options) {
  auto family = controller_for<T>([=](context& self) { return reconcile(self, options); });
  family.name += "Takeover";
  return family;
}

} // namespace

void answer_to_old_names(gateway_options& options) {
  options.other_controllers.insert(old_controller_names.begin(), old_controller_names.end());
}

void enable(runtime_options& runtime, gateway_options& options, purpose why) {
  answer_to_old_names(options);
  const auto old = std::make_shared<const old_controller>(options, why);
  options.former = old;

  runtime.watched.push_back(&old_config::type);
  if (why == purpose::run)
    append(runtime.watched, {&old_pod::type, &deployment::type});
  const sweep_options common{share(options), old};
  runtime.controllers.push_back(sweeper_of<gateway>(sweep_gateway, common));
  runtime.controllers.push_back(sweeper_of<backend_tls_policy>(sweep<backend_tls_policy>, common));
  for_each_route_kind([&]<class Route>() {
    runtime.controllers.push_back(sweeper_of<Route>(sweep<Route>, common));
  });
}

} // namespace troupe::takeover
