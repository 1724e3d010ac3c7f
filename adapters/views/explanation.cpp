#include "adapters/views/explanation.hpp"

#include "adapters/system/text.hpp"
#include "adapters/views/parts.hpp"

#include <fmt/core.h>

#include <array>
#include <ranges>

namespace troupe::views {
namespace {

constexpr std::size_t candidates_printed = 12;

using lines = std::vector<std::string>;

void add_edits(lines& text, header_edit::side where, const header_changes& changes) {
  for (const auto& name : changes.removed)
    text.push_back(describe({where, name}));
  for (const auto& [name, value] : changes.set)
    text.push_back(describe({where, name, value}));
  for (const auto& [name, value] : changes.added)
    text.push_back(fmt::format("add {} header {}: {}",
                               where == header_edit::side::request ? "request" : "response", name,
                               value));
}

lines edits_of(const filter_list& filters) {
  lines text;
  for (const auto where : {header_edit::side::request, header_edit::side::response})
    add_edits(text, where, header_changes_in(filters, where));
  return text;
}

lines edits_of(const rules::explanation& told) {
  auto text = edits_of(told.proxy_filters);
  for (const auto& edit : told.header_edits)
    text.push_back(describe(edit));
  return text;
}

const char* name_of(rules::server where) {
  constexpr std::array names{"", "oci", "proxy"};
  return names.at(static_cast<std::size_t>(where));
}

const char* name_of(rules::taken_by via) {
  constexpr std::array names{"rule", "guard", "emptySet", "defaultSet"};
  return names.at(static_cast<std::size_t>(via));
}

json::value unless_zero(std::int64_t number) {
  return number == 0 ? nullptr : json::value{number};
}

json::value encode_rewrite(const rules::explained_rewrite& seen) {
  return json::object{}.add("host", seen.host).add("path", seen.path);
}

json::value encode_backend(const rules::explained_backend& backend) {
  return json::object{}
      .add("service", to_string(backend.target.service))
      .add("port", backend.target.port)
      .add("weight", backend.weight)
      .add_or_null("backendSet", backend.backend_set)
      .add("endpoints", backend.endpoints)
      .add("headerEdits", json::array(edits_of(backend.filters)));
}

json::value encode_redirect(const rules::explained_redirect& sent) {
  return json::object{}.add("status", sent.status).add("location", sent.location);
}

json::value encode_policy(const rules::explained_policy& policy) {
  return json::object{}.add("name", policy.name).add("effects", json::array(policy.effects));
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

std::string describe_backend(const rules::explained_backend& backend) {
  const auto& set = backend.backend_set;
  auto text = field("Backend", fmt::format("{}:{}, weight {}{}{}; ready endpoints: {}",
                                           to_string(backend.target.service), backend.target.port,
                                           backend.weight, set.empty() ? "" : ", in backend set ",
                                           set, backend.endpoints));
  for (const auto& edit : edits_of(backend.filters))
    text += field("", "  " + edit);
  return text;
}

std::string describe_way(const rules::explanation& told) {
  auto way = field("Gateway", told.gateway) + field("Listener", told.listener);
  if (told.winner)
    way += field("Route", describe_rule(*told.winner));
  if (!told.why_there.empty())
    way += field("Served by", told.served_by == rules::server::proxy ? "the fallback proxy" : "OCI")
           + field("Why", told.why_there);
  for (const auto& [name, effects] : told.policies) {
    way += field("Policy", name);
    for (const auto& effect : effects)
      way += field("", "  " + effect);
  }
  for (const auto& backend : told.backends)
    way += describe_backend(backend);
  if (const auto& sent = told.redirection)
    way += field("Redirect", fmt::format("{} to {}", sent->status, sent->location));
  if (const auto& seen = told.rewrite)
    way += field("Rewrite", fmt::format("host {}, path {}", seen->host, seen->path));
  if (told.timeout_ms > 0)
    way += field("Timeout", fmt::format("{} ms", told.timeout_ms));
  for (const auto& edit : edits_of(told))
    way += field("Header", edit);
  return way;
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

json::object to_json(const rules::explanation& told) {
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
      .add("headerEdits", json::array(edits_of(told)))
      .add("status", unless_zero(told.status))
      .add_or_null("servedBy", name_of(told.served_by))
      .add_or_null("via", told.via ? name_of(*told.via) : "")
      .add_or_null("reason", told.why_there)
      .add("rewrite", told.rewrite ? encode_rewrite(*told.rewrite) : nullptr)
      .add("timeoutMs", unless_zero(told.timeout_ms))
      .add("policies", json::array(told.policies, encode_policy))
      .add("candidates", json::array(told.candidates, encode_candidate))
      .add("notes", json::array(told.notes));
}

std::string to_text(const rules::explanation& told) {
  const auto path = describe_way(told);
  auto text = printable(told.verdict) + (path.empty() ? "\n" : "\n\n") + path
              + list_candidates(told.candidates) + (told.notes.empty() ? "" : "\n");
  for (const auto& note : told.notes)
    text += "Note: " + printable(note) + "\n";
  return text;
}

} // namespace troupe::views
