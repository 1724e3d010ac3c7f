#pragma once

#include "actors/rules/status/listener_status.hpp"
#include "actors/runtime/context.hpp"

namespace troupe {

/// Counts the routes that are attached to the listeners of a Gateway or a ListenerSet. Among many
/// routes, it looks again only at those that have changed.
class route_counter {
public:
  /// `lookup` selects the routes that name the listeners' owner.
  task<rules::route_counts> count(context& self, std::string lookup, object_key gateway_key,
                                  std::vector<listener> listeners);

private:
  struct criteria {
    object_key gateway_key;
    std::vector<listener> listeners;
    std::map<symbol, string_map> namespace_labels;

    bool operator==(const criteria&) const = default;
  };

  void add(const std::vector<shared<route>>& routes, int times);
  void forget_routes();

  criteria criteria_;
  std::vector<shared<route>> counted_;
  rules::route_counts counts_;
};

} // namespace troupe
