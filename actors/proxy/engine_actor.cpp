// Hands the engine all the tables and endpoints. What changes during a load collapses into the
// next, as with a load balancer's writes.

#include "actors/proxy/controllers.hpp"
#include "messages/boards/grant_list.hpp"

namespace troupe {
namespace {

class engine_actor final : public reconciler {
public:
  engine_actor(context& self, std::shared_ptr<proxy_engine> engine)
      : self_(self), engine_(std::move(engine)) {}

  task<outcome> reconcile() override {
    const auto granted = co_await self_.find<grant_list>(self_.subject_key());
    if (!granted)
      co_return waiting_for("the grants in ConfigMap " + to_string(self_.subject_key()));
    const auto tables = co_await self_.select<proxy_table>(every_object);
    const auto services = co_await self_.select<service_report>(every_object);
    const auto quarantined = co_await self_.select<quarantine_report>(every_object);

    draft next{tables, services, quarantined};
    for (const auto& id : granted->load_balancer_ids)
      add_table(next, {"", id});
    if (!has_loaded_ && !next.awaited.empty())
      co_return waiting_for(next.awaited + " to report");
    if (!has_loaded_ || next.plan.tables != loaded_.tables
        || next.plan.services != loaded_.services) {
      if (const auto ended = co_await load(std::move(next.plan)); !ended)
        co_return ended;
    }
    co_return done{};
  }

private:
  task<result<done>> load(proxy_plan plan) {
    self_.step(step_kind::wait, "load the plan");
    if (const auto ended = co_await engine_->load(plan); !ended)
      co_return ended;
    loaded_ = std::move(plan);
    has_loaded_ = true;
    loaded_debug_state shown;
    shown.tables = loaded_.tables;
    self_.show(share(std::move(shown)));
    co_return done{};
  }

  struct draft {
    selection<proxy_table> tables;
    selection<service_report> services;
    selection<quarantine_report> quarantined;
    proxy_plan plan;
    /// The first that has yet to report.
    std::string awaited;

    bool awaits(const kind& family, const object_key& key) {
      if (quarantined.find(quarantine_report::key_of(family.name, key)))
        return false;
      awaited = std::string{family.name} + " " + to_string(key);
      return true;
    }
  };

  /// Until all of a table's Services have reported its last version stands, so no other waits.
  void add_table(draft& next, const object_key& key) const {
    auto table = next.tables.find(key);
    if (!table)
      next.awaits(proxy_table::type, key);
    if (!table || std::ranges::any_of(table->services, [&](const object_key& each) {
          return !next.services.find(each) && next.awaits(service::type, each);
        }))
      table = find_or_empty(loaded_.tables, key.name);
    if (!table)
      return;
    next.plan.tables[key.name] = table;
    // A Service's actor may end a moment before the table that names it is replaced.
    for (const auto& each : table->services) {
      if (auto report = next.services.find(each))
        next.plan.services[each] = std::move(report);
      else if (loaded_.services.contains(each))
        next.plan.services[each] = loaded_.services.at(each);
    }
  }

  context& self_;
  std::shared_ptr<proxy_engine> engine_;
  proxy_plan loaded_;
  bool has_loaded_ = false;
};

} // namespace

controller engine_controller(const shared<gateway_options>& options,
                             std::shared_ptr<proxy_engine> engine) {
  return beside_proxy_service(engine_actor_kind, options->fallback.value(),
                              reconciler_of<engine_actor>(std::move(engine)));
}

} // namespace troupe
