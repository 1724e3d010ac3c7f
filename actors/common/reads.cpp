#include "actors/common/reads.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/resolve/traffic_policy.hpp"
#include "messages/kinds/namespace.hpp"

namespace troupe {
namespace {

template <class Route>
task<done> add_routes(context& self, std::string lookup, likeness are_alike,
                      std::vector<shared<route>>& routes) {
  for (auto each : co_await self.select<Route>(std::move(lookup), are_alike))
    routes.push_back(std::move(each));
  co_return done{};
}

/// One that is deleted just as it is read is absent, which the watch is about to show.
template <class T>
task<result<done>> load_into(context& self, object_key key, std::map<object_key, shared<T>>& into) {
  const auto loaded = co_await self.load<T>(key);
  if (loaded)
    into[key] = *loaded;
  else if (!loaded.failed_with(fault::not_found))
    co_return loaded.error();
  co_return done{};
}

task<result<done>> load_target(context& self, object_ref target, rules::referents& found) {
  if (rules::names_a<secret>(target))
    co_return co_await load_into(self, target.key, found.secrets);
  if (rules::names_a<config_map>(target))
    co_return co_await load_into(self, target.key, found.config_maps);
  if (rules::names_a<service>(target))
    found.services[target.key] = co_await self.find<service>(target.key);
  co_return done{};
}

} // namespace

task<std::vector<shared<route>>> select_routes(context& self, std::string lookup,
                                               likeness are_alike) {
  std::vector<shared<route>> routes;
  std::vector<task<done>> readings;
  for_each_route_kind([&]<class Route>() {
    readings.push_back(add_routes<Route>(self, lookup, are_alike, routes));
  });
  for (auto& reading : readings)
    co_await reading;
  co_return routes;
}

task<copy_on_write<string_map>> labels_of_namespace(context& self, std::string name) {
  const auto home = co_await self.find<cluster_namespace>({"", name});
  co_return home ? home->labels : copy_on_write<string_map>{};
}

task<rules::holder> find_holder(context& self, rules::names naming) {
  const auto system = co_await self.find<cluster_namespace>({"", "kube-system"});
  co_return rules::holder{naming, system ? system->meta.uid : ""};
}

task<bool> allows_set(context& self, shared<gateway> parent, shared<listener_set> set) {
  const auto labels = co_await labels_of_namespace(self, set->meta.key.ns);
  co_return rules::admits(parent->listener_sets_from, parent->meta.key.ns, set->meta.key.ns,
                          *labels);
}

task<std::vector<shared<listener_set>>> select_allowed_sets(context& self, shared<gateway> parent) {
  std::vector<shared<listener_set>> allowed;
  for (const auto& set : co_await self.select<listener_set>(under_gateway(parent->meta.key)))
    if (co_await allows_set(self, parent, set))
      allowed.push_back(set);
  co_return allowed;
}

task<our_gateway> find_our_gateway(context& self, object_key key, shared<gateway_options> options) {
  const auto found = co_await self.find<gateway>(std::move(key));
  if (!found)
    co_return our_gateway{};
  const auto its_class = co_await self.find<gateway_class>({"", found->class_name});
  const auto name = options->controller_of(*found, its_class.get());
  if (!name)
    co_return our_gateway{};
  const bool is_waiting = co_await is_held(self, found, *name, options);
  const auto type = options->balancer_for(*name);
  const bool can_pass = options->can_pass_through(*found);
  co_return our_gateway{rules::on_balancer(found, type, can_pass), *name, type, is_waiting,
                        can_pass};
}

shared<listener_set> our_gateway::marked(shared<listener_set> set) const {
  return rules::on_balancer(std::move(set), type, can_pass_through);
}

task<bool> has_fallback(context& self, our_gateway parent, shared<gateway_options> options) {
  if (!options->fallback || !parent.subject
      || (parent.type == balancer::network && !parent.can_pass_through))
    co_return false;
  const auto& record = parent.subject->record;
  if (!record || !record->current)
    co_return true;
  const auto id = record->current->id;
  const auto sharers = co_await self.select<gateway>(gateway::claiming(id));
  const auto oldest = rules::oldest_of(sharers.to_vector(), [&](const gateway& each) {
    return options->has_recorded(each) && each.record->current && each.record->current->id == id;
  });
  co_return (oldest ? oldest : parent.subject)->record->current->traffic.wants_fallback();
}

task<bool> is_held(context& self, shared<gateway> subject, std::string controller_name,
                   shared<gateway_options> options) {
  if (!options->former || !options->former->is_its_name(controller_name))
    co_return false;
  co_return co_await options->former->still_holds(self, subject);
}

task<done> add_policies_of(context& self, object_id target, found_policies& found) {
  for (const auto& policy : co_await self.select<traffic_policy>(targeting(target))) {
    const auto& key = policy->meta.key;
    if (contains(found.reports, key, [](const auto& each) { return each->source.id.key; }))
      continue;
    if (const auto report = co_await self.find<policy_report>(key);
        report && report->source.uid == policy->meta.uid
        && report->source.generation >= policy->meta.generation)
      found.reports.emplace_back(report);
    else if (co_await self.find<quarantine_report>(
                 quarantine_report::key_of(traffic_policy::type.name, key)))
      found.reports.emplace_back(
          rules::closed_report(*policy, {rules::invalid_policy, "its actor keeps failing"}));
    else if (found.awaited.empty())
      found.awaited = "TrafficPolicy " + to_string(key);
  }
  co_return done{};
}

task<result<rules::referents>> load_referents(context& self, std::vector<rules::reference> refs,
                                              std::set<object_key> dispensable) {
  rules::referents found;
  std::set<std::string> other_namespaces;
  for (const auto& ref : refs) {
    if (!ref.is_local() && other_namespaces.insert(ref.target.key.ns).second) {
      for (const auto& grant :
           co_await self.select<reference_grant>(reference_grant::in_namespace(ref.target.key.ns)))
        found.grants.push_back(grant);
    }
    if (rules::check_grant(ref, found))
      continue;
    const auto loaded = co_await load_target(self, ref.target, found);
    if (loaded)
      continue;
    if (!rules::names_a<secret>(ref.target) || !dispensable.contains(ref.target.key))
      co_return loaded.error();
    secret unread;
    unread.keys_rejection = "it cannot be read: " + loaded.error().message;
    found.secrets[ref.target.key] = share(std::move(unread));
    found.is_incomplete = true;
  }
  co_return found;
}

} // namespace troupe
