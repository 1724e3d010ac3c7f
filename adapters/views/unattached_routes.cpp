#include "adapters/views/unattached_routes.hpp"

#include "actors/rules/core/normalize.hpp"
#include "actors/rules/explain/matching.hpp"
#include "adapters/views/problems.hpp"

namespace troupe::views {
namespace {

constexpr std::size_t most_notes = 10;

bool is_mentioned(const rules::explanation& told, const route_id& id) {
  return (told.winner && told.winner->route == id)
         || contains(told.candidates, id, &rules::candidate::route);
}

void add_route(rules::explanation& told, const rules::http_request& request, const route& stranded,
               const std::string& why) {
  const auto hostname = rules::hostname_met(stranded.hostnames, request);
  if (!hostname || is_mentioned(told, stranded.id()))
    return;
  for (std::size_t index = 0; index < stranded.rules.size(); ++index) {
    for (const auto& written : stranded.rules[index].matches) {
      const auto match = rules::normalized(written);
      if (!rules::mismatches(*hostname, match, request).empty())
        continue;
      told.candidates.insert(told.candidates.begin(),
                             {stranded.id(), index, rules::describe(*hostname, match),
                              "it matches, but is not served: " + why});
      return;
    }
  }
}

void add_gateway(rules::explanation& told, const unattached_route& unserved) {
  const auto note = [&](const std::string& text) {
    if (told.notes.size() < most_notes)
      told.notes.push_back("Gateway " + to_string(unserved.subject->meta.key) + ": " + text);
  };
  if (!unserved.remark.empty())
    note(unserved.remark);
  for (const auto& each : problems_in(unserved.conditions))
    note(each.text);
}

} // namespace

void add_unattached_routes(rules::explanation& told, const rules::http_request& request,
                           const std::vector<unattached_route>& all) {
  for (const auto& each : all) {
    const auto* const as_route = dynamic_cast<const route*>(each.subject.get());
    const auto* const as_gateway = dynamic_cast<const gateway*>(each.subject.get());
    if (as_route != nullptr && !each.remark.empty()
        && as_route->traits().is_stream() == request.is_stream)
      add_route(told, request, *as_route, each.remark);
    if (as_gateway != nullptr && told.listener.empty()
        && contains(as_gateway->listeners, request.port, &listener::port))
      add_gateway(told, each);
  }
}

} // namespace troupe::views
