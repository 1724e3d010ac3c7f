// A route's actor checks its references, reports its rules, and writes its status. It needs no
// finalizer: a route that is gone has no report, and what OCI should hold is rebuilt from those.

#include "actors/common/writes.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/rules/attach.hpp"
#include "actors/rules/route_status.hpp"

namespace troupe {
namespace {

class route_actor final : public reconciler {
public:
  route_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  task<outcome> reconcile() override {
    const auto subject = self_.subject<http_route>();
    rules::route_findings found;
    auto finding_parents = find_our_parents(subject);
    found.parents = co_await finding_parents;
    if (found.parents.empty()) {
      self_.publish<route_report>({});
    } else {
      auto reporting = resolve_and_report(subject, found);
      co_await reporting;
    }

    auto changed = *subject;
    changed.status =
        rules::status_of(*subject, found, options_->controller_name, observe(self_, *subject));
    show_our_conditions(changed);
    if (rules::same_status(changed.status, subject->status)) {
      auto concluding = conclude(subject, !found.parents.empty());
      co_return co_await concluding;
    }
    auto saving =
        save_status(self_, changed, rules::notices_between(subject->status, changed.status));
    co_return co_await saving;
  }

private:
  void show_our_conditions(const route& judged) {
    std::vector<shown_condition> shown;
    for (const auto& entry : judged.status)
      if (entry.controller_name == options_->controller_name)
        add_shown(shown, "Gateway " + to_string(entry.parent.resolved_from(judged.meta.key.ns)),
                  entry.conditions);
    self_.show_conditions(std::move(shown));
  }

  /// A parent that does not exist has no controller, and so no entry in status to say so.
  task<outcome> conclude(shared<route> subject, bool is_ours) {
    for (const auto& ref : subject->parents) {
      if (!ref.is_gateway())
        continue;
      const auto key = ref.resolved_from(subject->meta.key.ns);
      auto finding = self_.find<gateway>(key);
      const auto parent = co_await finding;
      if (!parent)
        co_return waiting_for("Gateway " + to_string(key) + " to exist");
    }
    co_return is_ours ? outcome{} : done_with("no parentRef names a Gateway that Troupe serves");
  }

  task<std::vector<rules::parent_findings>> find_our_parents(shared<route> subject) {
    std::vector<rules::parent_findings> parents;
    for (const auto& ref : subject->parents) {
      if (!ref.is_gateway())
        continue;
      auto finding = self_.find<gateway>(ref.resolved_from(subject->meta.key.ns));
      const auto parent = co_await finding;
      if (!parent)
        continue;
      auto finding_class = self_.find<gateway_class>({"", parent->class_name});
      const auto its_class = co_await finding_class;
      if (rules::is_served_by(*parent, its_class.get(), options_->controller_name))
        parents.push_back({ref, parent, nullptr});
    }
    co_return parents;
  }

  task<done> resolve_and_report(shared<route> subject, rules::route_findings& found) {
    auto finding_namespace = self_.find<cluster_namespace>({"", subject->meta.key.ns});
    if (const auto home = co_await finding_namespace)
      found.namespace_labels = home->labels;
    auto finding_backends = find_backends(subject);
    const auto backends = co_await finding_backends;
    found.resolved = rules::resolve(*subject, backends);

    route_report report;
    report.meta = identity_of(subject->meta);
    report.parents = subject->parents;
    report.hostnames = subject->hostnames;
    report.namespace_labels = found.namespace_labels;
    report.rules = found.resolved.rules;
    report.made = {self_.now()};
    self_.publish(std::vector{report});

    for (auto& parent : found.parents) {
      auto finding_outcome = find_outcome(report, parent.parent);
      parent.outcome = co_await finding_outcome;
    }
    co_return done{};
  }

  task<rules::referents> find_backends(shared<route> subject) {
    rules::referents found;
    std::set<std::string> other_namespaces;
    for (const auto& rule : subject->rules) {
      for (const auto& ref : rule.backends) {
        if (!rules::is_service(ref.target))
          continue;
        auto finding = self_.find<service>(ref.target.key);
        const auto backend = co_await finding;
        found.services[ref.target.key] = backend;
        other_namespaces.insert(ref.target.key.ns);
      }
    }
    other_namespaces.erase(subject->meta.key.ns);
    for (const auto& ns : other_namespaces) {
      auto selecting = self_.select<reference_grant>(reference_grant::in_namespace(ns));
      const auto grants = co_await selecting;
      for (const auto& grant : grants)
        found.grants.push_back(grant);
    }
    co_return found;
  }

  /// Null unless the load balancer has answered this very report, for this very Gateway spec.
  task<shared<route_outcome>> find_outcome(const route_report& report, shared<gateway> parent) {
    if (!parent->record || !parent->record->current)
      co_return nullptr;
    auto finding = self_.find<route_outcome>(
        route_outcome::key_of(report.meta.key, parent->record->current->id));
    auto answer = co_await finding;
    if (!answer || answer->term != self_.term() || *answer->report != report)
      co_return nullptr;
    const auto through = answer->gateways.find(parent->meta.key);
    if (through == answer->gateways.end() || through->second != parent->meta.generation)
      co_return nullptr;
    co_return answer;
  }

  context& self_;
  shared<gateway_options> options_;
};

} // namespace

controller route_controller(const shared<gateway_options>& options) {
  return {std::string{http_route::type.name}, &http_route::type, nullptr,
          reconciler_of<route_actor>(options)};
}

} // namespace troupe
