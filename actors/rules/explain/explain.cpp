#include "actors/rules/explain/explain.hpp"

#include "actors/rules/explain/request_trace.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

bool is_at(const snapshot& site, const std::string& address) {
  return site.observed && contains(site.observed->addresses, address);
}

/// How far short the request falls. Of several Gateways, the one where it gets furthest is meant.
auto distance_of(const explanation& told) {
  const bool has_near_miss = !told.winner && !told.candidates.empty();
  return std::tuple{!told.winner, told.listener.empty(), !has_near_miss && !told.winner,
                    has_near_miss ? told.candidates.front().missed_by : distance{}};
}

/// One for each Gateway that the request may be meant for.
std::map<std::string, explanation> explain_each(const std::vector<snapshot>& load_balancers,
                                                const http_request& request,
                                                const std::optional<object_key>& gateway) {
  const bool names_an_address = !gateway && std::ranges::any_of(load_balancers, [&](auto& site) {
    return is_at(site, request.address);
  });
  std::map<std::string, explanation> each;
  for (const auto& site : load_balancers) {
    if (!site.serving || (names_an_address && !is_at(site, request.address)))
      continue;
    for (const auto& input : *site.serving) {
      const auto& intent = *input.intent;
      const auto name = to_string(intent.gateway_key());
      const bool is_meant = gateway ? intent.gateway_key() == *gateway
                                    : contains(intent.listeners, request.port, &listener::port);
      // A Gateway that is moving is on two load balancers.
      if (is_meant && (!each.contains(name) || is_at(site, request.address)))
        each[name] = trace_request(request, input, site);
    }
  }
  return each;
}

std::string list_names(const std::map<std::string, explanation>& each) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (const auto& [name, told] : each)
    if (names.size() < most_named)
      names.push_back(name);
  if (each.size() > most_named)
    names.push_back(fmt::format("and {} more", each.size() - most_named));
  return join(names, ", ");
}

} // namespace

result<explanation> explain(const std::vector<snapshot>& load_balancers,
                            const http_request& request, const std::optional<object_key>& gateway) {
  auto each = explain_each(load_balancers, request, gateway);
  if (each.empty() && gateway)
    return failure{fault::rejected,
                   "Troupe serves no Gateway " + to_string(*gateway) + " on a load balancer"};
  if (each.empty())
    return explanation{fmt::format("No Gateway serves a listener on port {}.", request.port)};

  const auto distance_to = [](const auto& entry) { return distance_of(entry.second); };
  const auto least = distance_to(*std::ranges::min_element(each, {}, distance_to));
  std::erase_if(each, [&](const auto& entry) { return distance_to(entry) > least; });
  auto told = each.begin()->second;
  if (each.size() == 1)
    return told;

  const auto names = list_names(each);
  if (told.winner)
    return failure{fault::rejected,
                   "several Gateways would serve it; name one as the gateway: " + names};
  told.notes.push_back("These Gateways come equally near to serving it: " + names + ".");
  return told;
}

} // namespace troupe::rules
