// A ListenerSet's actor writes its status, from what its Gateway's actor has found.

#include "actors/common/reads.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/gateway/listeners.hpp"
#include "actors/gateway/route_counter.hpp"
#include "actors/rules/resolve/attach.hpp"

namespace troupe {
namespace {

/// The report on the set, or null until the Gateway's actor has judged this very spec.
task<shared<listener_set_report>> find_verdict(context& self, shared<listener_set> subject,
                                               shared<gateway> parent) {
  if (parent->meta.deleting) {
    listener_set_report parting;
    parting.rejected = {"ParentNotAccepted", "the Gateway is being deleted"};
    co_return share(parting);
  }
  auto told = co_await self.find<listener_set_report>(
      listener_set_report::key_of(subject->meta.key, subject->gateway_key));
  const bool is_current = told && told->source.uid == subject->meta.uid
                          && told->source.generation == subject->meta.generation;
  co_return is_current ? told : nullptr;
}

task<outcome> reconcile_listener_set(context& self, shared<gateway_options> options) {
  const auto subject = self.subject<listener_set>();
  const auto any_parent = co_await self.find<gateway>(subject->gateway_key);
  const auto parent = co_await find_our_gateway(self, subject->gateway_key, options);
  if (!parent.subject || parent.is_held) {
    self.show_conditions({});
    co_return any_parent ? done_with("its parentRef names no Gateway that Troupe serves")
                         : waiting_for("Gateway " + to_string(subject->gateway_key) + " to exist");
  }

  const auto told = co_await find_verdict(self, subject, parent.subject);
  if (!told)
    co_return waiting_for("Gateway " + to_string(subject->gateway_key) + " to report");
  const auto marked = parent.marked(subject);
  route_counter counter;
  const auto attached = co_await counter.count(self, under_listener_set(subject->meta.key),
                                               subject->gateway_key, marked->listeners);

  auto changed = *subject;
  changed.status = rules::status_of(*marked, *told, attached, observe(self, *subject));
  co_return co_await save_listener_status(self, std::move(changed));
}

} // namespace

controller listener_set_controller(const shared<gateway_options>& options) {
  return controller_for<listener_set>(
      [options](context& self) { return reconcile_listener_set(self, options); });
}

} // namespace troupe
