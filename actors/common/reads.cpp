#include "actors/common/reads.hpp"

#include "actors/rules/attach.hpp"
#include "actors/rules/rank.hpp"

namespace troupe {
namespace {

template <class Route>
task<done> add_routes(context& self, std::string term, std::vector<shared<route>>& routes) {
  auto selecting = self.select<Route>(std::move(term));
  const auto selected = co_await selecting;
  for (const auto& each : selected)
    routes.push_back(each);
  co_return done{};
}

/// One that is deleted just as it is read is absent, which the watch is about to show.
template <class T>
task<result<done>> load_into(context& self, object_key key, std::map<object_key, shared<T>>& into) {
  auto loading = self.load<T>(key);
  const auto loaded = co_await loading;
  if (loaded)
    into[key] = *loaded;
  else if (!loaded.failed_with(fault::not_found))
    co_return loaded.error();
  co_return done{};
}

task<result<done>> load_target(context& self, object_ref target, rules::referents& found) {
  if (rules::names_a<secret>(target) || rules::names_a<config_map>(target)) {
    auto loading = rules::names_a<secret>(target) ? load_into(self, target.key, found.secrets)
                                                  : load_into(self, target.key, found.config_maps);
    co_return co_await loading;
  }
  if (rules::names_a<service>(target)) {
    auto finding = self.find<service>(target.key);
    const auto backend = co_await finding;
    found.services[target.key] = backend;
  }
  co_return done{};
}

} // namespace

task<std::vector<shared<route>>> select_routes(context& self, std::string term) {
  std::vector<shared<route>> routes;
  std::vector<task<done>> readings;
  for_each_route_kind(
      [&]<class Route>() { readings.push_back(add_routes<Route>(self, term, routes)); });
  for (auto& reading : readings)
    co_await reading;
  co_return routes;
}

task<string_map> labels_of_namespace(context& self, std::string name) {
  auto finding = self.find<cluster_namespace>({"", name});
  const auto home = co_await finding;
  co_return home ? home->labels : string_map{};
}

task<rules::holder> find_holder(context& self, rules::names naming) {
  auto finding = self.find<cluster_namespace>({"", "kube-system"});
  const auto system = co_await finding;
  co_return rules::holder{naming, system ? system->meta.uid : ""};
}

task<bool> allows_set(context& self, shared<gateway> parent, shared<listener_set> set) {
  auto finding = labels_of_namespace(self, set->meta.key.ns);
  const auto labels = co_await finding;
  co_return rules::admits(parent->listener_sets_from, parent->meta.key.ns, set->meta.key.ns,
                          labels);
}

task<std::vector<shared<listener_set>>> select_allowed_sets(context& self, shared<gateway> parent) {
  auto selecting = self.select<listener_set>(under_gateway(parent->meta.key));
  const auto named = co_await selecting;
  std::vector<shared<listener_set>> allowed;
  for (const auto& set : named) {
    auto asking = allows_set(self, parent, set);
    if (co_await asking)
      allowed.push_back(set);
  }
  co_return allowed;
}

task<our_gateway> find_our_gateway(context& self, object_key key, shared<gateway_options> options) {
  auto finding = self.find<gateway>(std::move(key));
  const auto found = co_await finding;
  if (!found)
    co_return our_gateway{};
  auto finding_class = self.find<gateway_class>({"", found->class_name});
  const auto its_class = co_await finding_class;
  const auto name = options->controller_of(*found, its_class.get());
  if (!name)
    co_return our_gateway{};
  auto asking = is_held(self, found, *name, options);
  const bool is_waiting = co_await asking;
  const auto type = options->balancer_for(*name);
  co_return our_gateway{rules::on_balancer(found, type), *name, type, is_waiting};
}

task<bool> has_fallback(context& self, our_gateway parent, shared<gateway_options> options) {
  if (!options->fallback || !parent.subject || parent.type != balancer::load_balancer)
    co_return false;
  const auto& record = parent.subject->record;
  if (!record || !record->current)
    co_return true;
  const auto id = record->current->id;
  auto selecting = self.select<gateway>(gateway::claiming(id));
  const auto sharers = co_await selecting;
  auto oldest = parent.subject;
  for (const auto& each : sharers)
    if (options->has_recorded(*each) && each->record->current && each->record->current->id == id
        && rules::is_senior(each->meta, oldest->meta))
      oldest = each;
  co_return oldest->record->current->terms.wants_fallback();
}

task<bool> is_held(context& self, shared<gateway> subject, std::string controller_name,
                   shared<gateway_options> options) {
  if (!options->former || !options->former->is_its_name(controller_name))
    co_return false;
  auto asking = options->former->still_holds(self, subject);
  co_return co_await asking;
}

task<result<rules::referents>> load_referents(context& self, std::vector<rules::reference> refs,
                                              std::set<object_key> dispensable) {
  rules::referents found;
  std::set<std::string> other_namespaces;
  for (const auto& ref : refs) {
    if (!ref.is_local() && other_namespaces.insert(ref.target.key.ns).second) {
      auto selecting =
          self.select<reference_grant>(reference_grant::in_namespace(ref.target.key.ns));
      const auto grants = co_await selecting;
      for (const auto& grant : grants)
        found.grants.push_back(grant);
    }
    if (rules::check_grant(ref, found))
      continue;
    auto loading = load_target(self, ref.target, found);
    const auto loaded = co_await loading;
    if (loaded)
      continue;
    if (!rules::names_a<secret>(ref.target) || !dispensable.contains(ref.target.key))
      co_return loaded.error();
    secret unread;
    unread.keys_problem = "it cannot be read: " + loaded.error().message;
    found.secrets[ref.target.key] = share(std::move(unread));
    found.is_incomplete = true;
  }
  co_return found;
}

} // namespace troupe
