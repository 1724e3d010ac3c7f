// A route's actor checks its references, reports its rules, and writes its status. It needs no
// finalizer: a route that is gone has no report, and what OCI should hold is rebuilt from those.

#include "actors/common/gauge_set.hpp"
#include "actors/common/reads.hpp"
#include "actors/gateway/backend_security.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/gateway/parent_entries.hpp"
#include "actors/gateway/policy_barrier.hpp"
#include "actors/rules/core/conditions.hpp"
#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/resolve/lower_to_oci.hpp"
#include "actors/rules/resolve/lower_to_proxy.hpp"
#include "actors/rules/status/route_status.hpp"
#include "actors/rules/table/proxy_table.hpp"

namespace troupe {
namespace {

/// A route that is Programmed has no series, so their number follows the faults and not the routes.
constexpr metric route_not_programmed{
    metric::type::gauge, "troupe_route_not_programmed",
    "1 for each route whose status does not say Programmed for some parent of Troupe's."};

using status_writer = task<result<done>> (*)(context&, std::vector<parent_status>,
                                             rules::entry_filter);

/// The reason of the first of our parents that is not Programmed.
std::optional<std::string> why_not_programmed(const route& subject,
                                              const gateway_options& options) {
  for (const auto& entry : subject.status) {
    const auto* const said = rules::find_condition(entry.conditions, "Programmed");
    if (said == nullptr || !options.answers_to(entry.controller_name))
      continue;
    if (said->observed_generation != subject.meta.generation)
      return "Pending";
    if (said->status != truth::yes)
      return said->reason;
  }
  return std::nullopt;
}

/// No BackendTLSPolicy bears on bytes that are passed on as they come.
bool may_use_tls(const route& subject, const std::vector<rules::parent_findings>& parents) {
  const auto ends_tls = [&](const rules::parent_findings& parent) {
    return std::ranges::any_of(parent.set ? parent.set->listeners : parent.parent->listeners,
                               [&](const listener& each) {
                                 return each.protocol == "TLS" && !each.tls.is_passthrough
                                        && rules::selects(parent.ref, each);
                               });
  };
  return !subject.traits().is_stream()
         || (subject.id().kind == tls_route::type.name && std::ranges::any_of(parents, ends_tls));
}

class route_actor final : public reconciler {
public:
  route_actor(context& self, shared<gateway_options> options, std::shared_ptr<cluster> api,
              status_writer save)
      : self_(self),
        options_(std::move(options)),
        save_(save),
        barrier_(self, options_, std::move(api)),
        not_programmed_(options_->meter, route_not_programmed) {}

  task<outcome> reconcile() override {
    const auto subject = self_.subject<route>();
    if (!options_->is_in_proxy())
      record_status(*subject);
    rules::route_findings found;
    missing_parent_.clear();
    held_parents_.clear();
    found.parents = co_await find_our_parents(subject);
    if (found.parents.empty())
      self_.publish<route_report>({});
    else if (auto ended = co_await resolve_and_report(subject, found);
             ended.error || ended.is_waiting)
      co_return ended;

    if (options_->is_in_proxy())
      co_return done{};

    const rules::entry_filter is_ours = [&](const parent_status& entry) {
      return options_->answers_to(entry.controller_name)
             && !held_parents_.contains(entry.parent.resolved_from(subject->meta.key.ns));
    };
    if (const auto saved = co_await save_(
            self_, rules::status_of(*subject, found, is_ours, observe(self_, *subject)), is_ours);
        !saved)
      co_return saved;
    // A parent that does not exist has no controller, and so no entry in status to say so.
    if (!missing_parent_.empty())
      co_return waiting_for(missing_parent_ + " to exist");
    co_return found.parents.empty() ? done_with("no parentRef names a Gateway that Troupe serves")
                                    : outcome{};
  }

private:
  /// It goes by the stored status, so that standbys agree with the leader. Each write of that
  /// brings another reconcile.
  void record_status(const route& subject) {
    gauge_set::values_by_labels values;
    if (const auto reason = why_not_programmed(subject, *options_))
      values[{{"kind", std::string{subject.route_kind().name}},
              {"route", to_string(subject.meta.key)},
              {"reason", *reason}}] = 1;
    not_programmed_.replace(std::move(values));
  }

  task<std::vector<rules::parent_findings>> find_our_parents(shared<route> subject) {
    std::vector<rules::parent_findings> parents;
    for (const auto& ref : subject->parents) {
      if (!ref.is_gateway() && !ref.is_listener_set())
        continue;
      if (auto found = co_await follow(ref, ref.resolved_from(subject->meta.key.ns)); found.parent)
        parents.push_back(std::move(found));
    }
    co_return parents;
  }

  /// The result's `parent` is null unless the reference leads to a Gateway of ours.
  task<rules::parent_findings> follow(parent_ref ref, object_key key) {
    rules::parent_findings found{ref};
    if (ref.is_listener_set()) {
      found.set = co_await find_parent<listener_set>(key);
      if (!found.set)
        co_return found;
      key = found.set->gateway_key;
    }
    std::ignore = co_await find_parent<gateway>(key);
    const auto ours = co_await find_our_gateway(self_, key, options_);
    found.parent = ours.subject;
    found.controller_name = ours.controller_name;
    found.has_fallback =
        co_await has_fallback(self_, ours, options_)
        && (ours.can_pass_through || !self_.subject<route>()->traits().is_stream());
    if (ours.is_held)
      held_parents_.insert(found.set ? found.set->meta.key : key);
    if (found.parent && found.set) {
      found.set = ours.marked(found.set);
      found.is_set_allowed = co_await allows_set(self_, found.parent, found.set);
    }
    co_return found;
  }

  template <class T>
  task<shared<T>> find_parent(object_key key) {
    auto parent = co_await self_.find<T>(key);
    if (!parent && missing_parent_.empty())
      missing_parent_ = std::string{T::type.name} + " " + to_string(key);
    co_return parent;
  }

  task<outcome> resolve_and_report(shared<route> subject, rules::route_findings& found) {
    auto passage = co_await barrier_.pass(subject);
    if (passage.interruption && passage.policies.empty()) {
      if (barrier_.is_new(*subject))
        report_wait(*subject);
      co_return *passage.interruption;
    }
    found.namespace_labels = co_await labels_of_namespace(self_, subject->meta.key.ns);
    const auto backends = co_await load_referents(self_, rules::references_of(*subject));
    if (!backends)
      co_return backends.error();
    const rules::referents none;
    auto [security, interruption] = co_await read_backend_security(
        self_, may_use_tls(*subject, found.parents) ? *backends : none);
    if (interruption)
      co_return *interruption;
    security.allows_external_names = co_await allow_external_names(*backends, found.parents);
    const auto resolved = rules::resolve(*subject, *backends, security);
    found.on_oci = rules::lower_to_oci(resolved);
    if (options_->fallback)
      found.with_proxy = rules::lower_to_proxy(resolved, found.on_oci);
    auto report = report_of(*subject, found, *backends);
    report.policies = std::move(passage.policies);
    self_.publish(std::vector{report});
    if (passage.interruption)
      co_return *passage.interruption;
    if (options_->is_in_proxy())
      co_return done{};
    for (auto& parent : found.parents)
      parent.outcome = co_await find_outcome(report, parent);
    co_return done{};
  }

  route_report blank_report(const route& subject) const {
    route_report report;
    report.meta.key = route_report::key_of(subject.id());
    report.source = source_of(subject.route_kind(), subject.meta);
    report.parents = options_->is_in_proxy() ? rules::parents_for_proxy(subject) : subject.parents;
    return report;
  }

  /// So that the Gateway's other routes need not wait too.
  void report_wait(const route& subject) {
    auto report = blank_report(subject);
    report.awaits_policies = true;
    self_.publish(std::vector{std::move(report)});
  }

  route_report report_of(const route& subject, const rules::route_findings& found,
                         const rules::referents& backends) const {
    auto report = blank_report(subject);
    report.hostnames = subject.hostnames;
    report.namespace_labels = found.namespace_labels;
    report.rules = options_->fallback ? found.with_proxy.rules : found.on_oci.rules;
    report.services = map_to_vector(backends.services, [](const auto& each) { return each.first; });
    report.gateways = map_to_vector(found.parents, [&](const auto& each) {
      return std::pair{each.parent->meta.key, options_->balancer_for(each.controller_name)};
    });
    report.made = {self_.now()};
    return report;
  }

  /// One report serves all the route's parents, so each must allow them.
  task<bool> allow_external_names(const rules::referents& backends,
                                  const std::vector<rules::parent_findings>& parents) {
    if (std::ranges::all_of(backends.services, [](const auto& each) {
          return !each.second || each.second->external_name.empty();
        }))
      co_return false;
    for (const auto& each : parents) {
      const auto its_class = co_await self_.find<gateway_class>({"", each.parent->class_name});
      if (!its_class || !rules::is_true(its_class->conditions, rules::external_names_condition))
        co_return false;
    }
    co_return true;
  }

  /// The outcome is null unless the load balancer has answered this very report, for this very spec
  /// of the parent.
  task<shared<route_outcome>> find_outcome(const route_report& report,
                                           const rules::parent_findings& via) {
    const auto& record = via.parent->record;
    if (!record || !record->current)
      co_return nullptr;
    auto answer = co_await self_.find<route_outcome>(
        route_outcome::key_of(report.meta.key, record->current->id));
    if (!answer || answer->term != self_.term() || *answer->report != report)
      co_return nullptr;
    const auto& owner = via.set ? via.set->meta : via.parent->meta;
    const auto through =
        answer->parents.find(via.set ? under_listener_set(owner.key) : under_gateway(owner.key));
    if (through == answer->parents.end() || through->second != owner.generation)
      co_return nullptr;
    co_return answer;
  }

  context& self_;
  shared<gateway_options> options_;
  status_writer save_;
  policy_barrier barrier_;
  gauge_set not_programmed_;
  /// The first that this reconcile did not find.
  std::string missing_parent_;
  /// The parents that are yet to be taken over.
  std::set<object_key> held_parents_;
};

} // namespace

std::vector<controller> route_controllers(const shared<gateway_options>& options,
                                          const std::shared_ptr<cluster>& api) {
  std::vector<controller> all;
  for_each_route_kind([&]<class Route>() {
    all.push_back({std::string{Route::type.name}, &Route::type, nullptr,
                   reconciler_of<route_actor>(options, api, &save_parent_entries<Route>)});
  });
  return all;
}

} // namespace troupe
