#pragma once

#include "actors/load_balancer/display.hpp"
#include "actors/runtime/registry.hpp"

namespace troupe::console {

/// The reports of one kind that an actor has published.
template <class Report>
selection<Report> reports_in(const wiring& wired) {
  return selection<Report>{wired.published.of(Report::type)};
}

/// What Gateways, routes and Services have reported, read from their own stats. A load balancer's
/// actor looks only between writes, so this is the way to see what is queued behind one.
class latest_reports {
public:
  explicit latest_reports(const registry& actors);

  /// What the actor will know when it next looks. While it awaits a report, that is what it knows.
  rules::snapshot update(const load_balancer_debug_state& shown) const;

private:
  /// The intents, by load balancer.
  std::map<std::string, std::vector<shared<gateway_intent>>> intents_;
  /// The routes' reports, by the index key of each Gateway or ListenerSet that they name.
  std::map<std::string, std::vector<shared<route_report>>> routes_;
  rules::service_reports services_;
};

} // namespace troupe::console
