#include "adapters/terminal/actor_detail.hpp"

#include "adapters/terminal/timeline.hpp"

#include <fmt/core.h>

namespace troupe::terminal {
namespace {

constexpr std::string_view indent = "  ";

lines facts(json::view actor, wall_time now) {
  const auto children = actor["children"].wide_integer();
  table rows{{"Actor", shown(actor["id"])},
             {"State", joined({shown(actor["state"]), shown(actor["remark"])}, ": ")},
             {"Supervisor", shown(actor["parent"])},
             {"Supervises", children > 0 ? std::to_string(children) : ""},
             {"Mailbox", shown_count(actor["mailbox"])},
             {"Reconciles", shown_count(actor["reconciles"])},
             {"Errors", shown_count(actor["errors"])},
             {"Restarts", shown_count(actor["restarts"])},
             {"Last error", shown(actor["lastError"])},
             {"Next run", relative(actor["nextRetry"], now)}};
  std::erase_if(rows, [](const auto& row) { return row.back().empty(); });
  return aligned(rows);
}

lines conditions(json::view actor, wall_time now) {
  return aligned(actor["conditions"].each([&](json::view each) -> std::vector<std::string> {
    return {each["problem"].boolean() ? "!" : "",
            shown(each["scope"]),
            shown(each["type"]) + "=" + shown(each["status"]),
            shown(each["reason"]),
            relative(each["since"], now),
            shown(each["message"])};
  }),
                 indent);
}

lines served_rules(json::view load_balancer) {
  return aligned(load_balancer["rules"].each([](json::view each) -> std::vector<std::string> {
    const auto server = each["servedBy"] ? shown(each["servedBy"]) : "none";
    const auto planned = server == "oci" ? "OCI" : server;
    const auto why_not_live = shown(each["stateReason"]);
    return {why_not_live.empty() ? planned : shown(each["state"]),
            shown(each["routeKind"]) + "/" + shown(each["route"]),
            "rule " + shown_count(each["rule"]), each["guarded"].boolean() ? "guarded" : "",
            why_not_live.empty() ? shown(each["reason"])
                                 : "planned for " + planned + ", but " + why_not_live};
  }),
                 indent);
}

/// Not in columns, since one OCID would push all the rest off the screen.
lines links(json::view listed, json::view total) {
  auto text = listed.each([](json::view link) {
    return fmt::format("{}{}  ({})", indent, shown(link["actor"]), shown(link["what"]));
  });
  if (total.wide_integer() > std::ssize(text))
    text.push_back(fmt::format("{}and {} more", indent, total.wide_integer() - std::ssize(text)));
  return text;
}

void add_section(lines& page, const std::string& title, const lines& body) {
  if (body.empty())
    return;
  append(page, {"", title});
  append(page, body);
}

} // namespace

lines render_actor(json::view actor, std::size_t width, json::view load_balancer,
                   json::view overview) {
  const auto now = read_time(actor["now"]);
  auto page = facts(actor, now);
  add_section(page, "Conditions", conditions(actor, now));
  add_section(page, "Where rules are served", served_rules(load_balancer));
  add_section(page, "Depends on", links(actor["dependsOn"], actor["dependsOnTotal"]));
  add_section(page, "Depended on by", links(actor["dependents"], actor["dependentsTotal"]));
  auto timeline = render_timeline(actor, width);
  if (const auto whose = shown(overview["history"]["note"]); !whose.empty() && !timeline.empty())
    timeline.insert(timeline.begin(), std::string{indent} + whose);
  add_section(page, "Timeline (UTC)", timeline);
  return page;
}

} // namespace troupe::terminal
