#include "adapters/views/explanation.hpp"

#include "adapters/system/text.hpp"
#include "adapters/views/parts.hpp"

#include <fmt/core.h>

#include <ranges>

namespace troupe::views {
namespace {

constexpr std::size_t candidates_printed = 12;

json::value encode_backend(const rules::explained_backend& backend) {
  return json::object{}
      .add("service", to_string(backend.target.service))
      .add("port", backend.target.port)
      .add("weight", backend.weight)
      .add("backendSet", backend.backend_set)
      .add("endpoints", backend.endpoints);
}

json::value encode_redirect(const rules::explained_redirect& sent) {
  return json::object{}.add("status", sent.status).add("location", sent.location);
}

json::value encode_candidate(const rules::candidate& loser) {
  return json::object{}
      .add("route", to_string(loser.route.key))
      .add("routeKind", loser.route.kind)
      .add("rule", loser.rule)
      .add("match", loser.match)
      .add("reason", loser.reason);
}

std::string field(const char* name, const std::string& text) {
  return text.empty() ? "" : fmt::format("  {:<9} {}\n", name, printable(text));
}

std::string describe_rule(const rules::candidate& rule) {
  const auto kind =
      rule.route.kind == http_route::type.name ? "" : fmt::format("{} ", rule.route.kind);
  return fmt::format("{}{}, rule {}: {}", kind, to_string(rule.route.key), rule.rule, rule.match);
}

std::string list_candidates(const std::vector<rules::candidate>& losers) {
  std::string text = losers.empty() ? "" : "\nRules that lost, nearest first:\n";
  for (const auto& loser : losers | std::views::take(candidates_printed))
    text +=
        fmt::format("  {}\n      {}\n", printable(describe_rule(loser)), printable(loser.reason));
  if (losers.size() > candidates_printed)
    text += fmt::format("  and {} more, which -o json lists\n", losers.size() - candidates_printed);
  return text;
}

} // namespace

json::value to_json(const rules::explanation& told) {
  const auto& winner = told.winner;
  return json::object{}
      .add("verdict", told.verdict)
      .add_or_null("gateway", told.gateway)
      .add_or_null("loadBalancer", told.load_balancer)
      .add_or_null("listener", told.listener)
      .add_or_null("route", winner ? to_string(winner->route.key) : "")
      .add_or_null("routeKind", winner ? winner->route.kind : "")
      .add("rule", winner ? json::value{winner->rule} : nullptr)
      .add_or_null("match", winner ? winner->match : "")
      .add("backends", json::array(told.backends, encode_backend))
      .add("redirect", told.redirection ? encode_redirect(*told.redirection) : nullptr)
      .add("headerEdits", json::array(told.header_edits, describe))
      .add("candidates", json::array(told.candidates, encode_candidate))
      .add("notes", json::array(told.notes));
}

std::string to_text(const rules::explanation& told) {
  auto path = field("Gateway", told.gateway) + field("Listener", told.listener);
  if (told.winner)
    path += field("Route", describe_rule(*told.winner));
  for (const auto& [target, weight, set, endpoints] : told.backends)
    path += field("Backend",
                  fmt::format("{}:{}, weight {}, in backend set {}; ready endpoints: {}",
                              to_string(target.service), target.port, weight, set, endpoints));
  if (const auto& sent = told.redirection)
    path += field("Redirect", fmt::format("{} to {}", sent->status, sent->location));
  for (const auto& edit : told.header_edits)
    path += field("Header", describe(edit));
  auto text = printable(told.verdict) + (path.empty() ? "\n" : "\n\n") + path
              + list_candidates(told.candidates) + (told.notes.empty() ? "" : "\n");
  for (const auto& note : told.notes)
    text += "Note: " + printable(note) + "\n";
  return text;
}

} // namespace troupe::views
