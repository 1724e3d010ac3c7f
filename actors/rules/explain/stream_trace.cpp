#include "actors/rules/explain/stream_trace.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/status/reasons.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

const std::string any_connection = "any connection";

std::size_t count_in(const std::optional<destinations>& found) {
  return found ? found->backends.size() : 0;
}

void give_verdict(explanation& told, const std::string& sender) {
  told.verdict = told.backends.empty()
                     ? fmt::format("{} has no working backend, so {} drops it.",
                                   told.describe_winner(), sender)
                     : fmt::format("{} sends it to {}, without reading it.", told.describe_winner(),
                                   told.describe_backends());
  if (!told.backends.empty()
      && std::ranges::all_of(told.backends, [](const auto& each) { return each.endpoints == 0; }))
    told.notes.push_back(
        fmt::format("The Service has no ready endpoint. Until it has, {} drops it.", sender));
}

void trace_by_proxy(explanation& told, const served_listener& taker, const std::string& server_name,
                    const backend_supply& supply) {
  told.served_by = server::proxy;
  told.why_there = "OCI passes the port through, as TCP";
  const auto entries = rank_streams(taker);
  const auto winner = std::ranges::find_if(
      entries, [&](const auto& each) { return covers(each.hostname, server_name); });
  if (winner == entries.end()) {
    told.verdict = fmt::format("No route on listener {} takes it, so the fallback proxy drops it.",
                               told.listener);
    return;
  }
  told.winner = {winner->route->id(), 0,
                 winner->hostname.empty() ? any_connection : "SNI " + winner->hostname};
  if (const auto& rule = winner->rule().proxied)
    for (const auto& each : rule->backends)
      if (const auto& sent_to = each.destination)
        told.backends.push_back(
            {sent_to->target, each.weight, "", count_in(pods_of(sent_to->target, supply))});
  give_verdict(told, "the fallback proxy");
}

void trace_by_oci(explanation& told, const served_listener& taker, const placement& placed,
                  const backend_supply& supply, const std::string& set) {
  told.served_by = server::oci;
  const auto routes = routes_on({taker});
  if (routes.empty()) {
    told.verdict = fmt::format("Listener {} has no route, so OCI drops it.", told.listener);
    return;
  }
  const auto& oldest = placed.routes.at(routes.front()->meta.key);
  told.winner = {oldest.report->id(), 0, any_connection};
  if (const auto* const group = find_or_null(oldest.sets, set))
    for (const auto& [target, weight, is_left_out] : group->members)
      if (!is_left_out)
        told.backends.push_back({target, weight, set, count_in(destinations_of(target, supply))});
  give_verdict(told, "OCI");
  if (oldest.suspension)
    told.notes.push_back("The route is suspended: " + describe(oldest.suspension) + ".");
}

void add_losers(explanation& told, const served_listener& taker, const std::string& server_name,
                const placement& placed) {
  for (const auto& route : routes_on({taker})) {
    if (told.winner && told.winner->route == route->id())
      continue;
    const auto& hostnames = route->hostnames;
    const bool is_meant = hostnames.empty() || std::ranges::any_of(hostnames, [&](auto& each) {
                            return covers(each, server_name);
                          });
    const auto& suspension = placed.routes.at(route->meta.key).suspension;
    told.candidates.push_back(
        {route->id(),
         0,
         hostnames.empty() ? any_connection : "SNI " + join(hostnames, " or "),
         !is_meant    ? "the SNI is " + server_name
         : suspension ? describe(suspension)
                      : "the winner is older, or its hostname more specific",
         {.is_other_host = !is_meant}});
  }
  std::ranges::stable_sort(told.candidates, {}, &candidate::missed_by);
}

} // namespace

void trace_stream(explanation& told, const served_listener& taker, const std::string& server_name,
                  const placement& placed, const backend_supply& supply, const names& naming) {
  const auto port = taker.spec->port;
  told.listener = taker.spec->name;
  if (placed.is_passed(port))
    trace_by_proxy(told, taker, server_name, supply);
  else
    trace_by_oci(told, taker, placed, supply, naming.for_listener({port}));
  add_losers(told, taker, server_name, placed);
}

} // namespace troupe::rules
