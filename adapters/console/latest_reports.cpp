#include "adapters/console/latest_reports.hpp"

namespace troupe::console {
namespace {

template <class Report>
selection<Report> reports_in(const wiring& wired) {
  static const auto none = share(object_map{});
  const auto found = wired.published.find(&Report::type);
  return selection<Report>{found == wired.published.end() ? none : found->second};
}

} // namespace

latest_reports::latest_reports(const registry& actors) {
  rules::service_reports services;
  for (const auto& page : actors.pages()) {
    const auto wired = page->read_wiring();
    for (const auto& intent : reports_in<gateway_intent>(wired))
      intents_[intent->load_balancer_id].push_back(intent);
    for (const auto& route : reports_in<route_report>(wired))
      for (const auto& term : terms_of(*route))
        if (term.starts_with(under_gateway({})))
          routes_[term].push_back(route);
    for (const auto& service : reports_in<service_report>(wired))
      services[service->meta.key] = service;
  }
  services_ = share(std::move(services));
}

rules::snapshot latest_reports::update(const load_balancer_exhibit& shown) const {
  auto known = shown.known;
  const auto intents = intents_.find(known.id);
  if (!known.serving || !shown.absentee.empty() || intents == intents_.end())
    return known;

  std::vector<rules::gateway_input> serving;
  for (const auto& intent : intents->second) {
    if (intent->wants != gateway_intent::wish::serve)
      continue;
    auto& gateway = serving.emplace_back(rules::gateway_input{intent});
    if (const auto routes = routes_.find(under_gateway(intent->gateway_key));
        routes != routes_.end())
      gateway.routes = routes->second;
  }
  known.serving = share(std::move(serving));
  known.services = services_;
  return known;
}

} // namespace troupe::console
