#include "actors/gateway/route_counter.hpp"

#include "actors/common/reads.hpp"
#include "actors/rules/core/conditions.hpp"
#include "messages/base/differences.hpp"

namespace troupe {
namespace {

std::vector<parent_ref> accepting_parents(const object& subject) {
  std::vector<parent_ref> parents;
  for (const auto& entry : static_cast<const route&>(subject).status)
    if (rules::is_true(entry.conditions, "Accepted"))
      parents.push_back(entry.parent);
  return parents;
}

bool are_counted_alike(const object& one, const object& other) {
  return have_same_spec(one, other) && accepting_parents(one) == accepting_parents(other);
}

bool selects_by_labels(const listener& each) {
  return each.routes_from.from == namespace_filter::choice::selected;
}

} // namespace

task<rules::route_counts> route_counter::count(context& self, std::string lookup,
                                               object_key gateway_key,
                                               std::vector<listener> listeners) {
  auto routes = co_await select_routes(self, std::move(lookup), are_counted_alike);
  criteria present{std::move(gateway_key), std::move(listeners)};
  if (std::ranges::any_of(present.listeners, selects_by_labels))
    for (const auto& route : routes)
      if (const auto& name = route->meta.key.ns; !present.namespace_labels.contains(name))
        present.namespace_labels[name] = *co_await labels_of_namespace(self, name);

  if (std::exchange(criteria_, present) != present)
    forget_routes();
  add(only_in(counted_, routes), -1);
  add(only_in(routes, counted_), 1);
  counted_ = std::move(routes);
  auto counts = counts_;
  if (counted_.size() < many_routes)
    forget_routes();
  co_return counts;
}

void route_counter::forget_routes() {
  counted_ = std::vector<shared<route>>{};
  counts_.clear();
}

void route_counter::add(const std::vector<shared<route>>& routes, int times) {
  const auto& [gateway_key, listeners, labels] = criteria_;
  for (const auto& [name, count] : rules::count_attached(gateway_key, listeners, routes, labels))
    counts_[name] += times * count;
}

} // namespace troupe
