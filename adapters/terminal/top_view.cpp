#include "adapters/terminal/top_view.hpp"

#include "adapters/terminal/actor_list.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::terminal {
namespace {

frame toned(const lines& text, tone look = tone::plain) {
  return map_to_vector(text, [look](const auto& line) { return frame_line{line, look}; });
}

frame cropped(frame page, screen_size size) {
  page.resize(std::min(page.size(), size.rows));
  for (auto& line : page)
    line.text = fitted(line.text, size.columns);
  return page;
}

/// Gives `body` at most `room` lines, of which the last counts what is left out of `total`.
void add_section(frame& page, const std::string& title, frame body, std::size_t total,
                 std::size_t room) {
  if (body.empty())
    return;
  if (total > std::min(body.size(), room)) {
    body.resize(std::min(body.size(), room - 1));
    body.push_back({fmt::format("  and {} more", total - body.size())});
  }
  page.push_back({title, tone::heading});
  append(page, body);
}

frame_line headline(json::view overview, wall_time now) {
  const auto replica = overview["replica"];
  const auto leader = shown(overview["leader"]["name"]);
  const auto elected = relative(overview["leader"]["since"], now);
  const auto leadership =
      leader.empty()
          ? (overview["leaderKnown"].boolean(true) ? "no leader" : "no leader known")
          : joined({"leader " + leader, elected.empty() ? "" : "elected " + elected}, ", ");
  return {fmt::format("{} UTC  {} ({})  {}", time_of_day(now).substr(0, 8), shown(replica["name"]),
                      replica["isLeader"].boolean() ? "leader" : "standby", leadership),
          leader.empty() ? tone::error : tone::heading};
}

/// Why there is no leader, or else how the present one came to lead.
frame leadership_news(json::view overview, wall_time now) {
  if (overview["whyNoLeader"])
    return toned({"  " + shown(overview["whyNoLeader"])}, tone::error);
  const auto change = overview["failover"];
  if (!change)
    return {};
  return toned(
      {fmt::format("  Failover {}: {}", relative(change["at"], now), shown(change["text"]))});
}

frame replicas(json::view overview, wall_time now) {
  const auto role_of = [&](json::view replica) {
    if (replica["isLeader"].boolean())
      return "leader";
    return replica["isSelf"].boolean() || overview["leaderKnown"].boolean(true) ? "standby"
                                                                                : "unknown";
  };
  const auto row_of = [&](json::view replica) -> std::vector<std::string> {
    return {shown(replica["name"]), role_of(replica),
            replica["ready"].boolean() ? "ready" : "not ready", shown(replica["version"]),
            replica["startedAt"] ? "started " + relative(replica["startedAt"], now) : ""};
  };
  return toned(aligned(overview["replicas"].each(row_of), "  "));
}

frame attention(json::view overview) {
  return overview["attention"].each([](json::view item) {
    return frame_line{fmt::format("  {:7}  {}", shown(item["severity"]),
                                  joined({shown(item["actor"]), shown(item["text"])}, ": ")),
                      item["severity"].text() == "error" ? tone::error : tone::warning};
  });
}

std::string describe_fallback(const std::string& stage) {
  static const string_map texts{
      {"turningOn", "proxy turning on"}, {"on", "with proxy"}, {"turningOff", "proxy turning off"}};
  return find_or_empty(texts, stage);
}

std::string describe_writing(json::view load_balancer) {
  if (load_balancer["writing"])
    return "writing: " + shown(load_balancer["writing"]);
  return load_balancer["writesKnown"].boolean(true) ? "no write in flight"
                                                    : "writes not known to this replica";
}

/// Load balancers are named by their Gateways, which are shorter and better known than OCIDs. Those
/// being written come first.
frame load_balancers(json::view all) {
  auto items = all.items();
  std::ranges::stable_partition(items, [](json::view each) { return bool{each["writing"]}; });
  table rows;
  for (const auto& each : items) {
    const auto gateways = joined(each["gateways"].each(shown), ",");
    rows.push_back({fitted(gateways.empty() ? shown(each["id"]) : gateways, 32),
                    joined(each["addresses"].each(shown), ","), shown(each["state"]),
                    describe_fallback(each["fallback"].text()), describe_writing(each)});
  }
  return toned(aligned(rows, "  "));
}

void add_actors(frame& page, const console_answer& actors, const sort_order& order,
                std::size_t columns) {
  auto rows = toned(render_table(actors.body.root(), columns));
  rows.front().look = tone::bar;
  page.push_back({fmt::format("Actors: {}, by {}", actors.total, order.label), tone::heading});
  append(page, rows);
}

frame_line keys() {
  std::vector<std::string> choices;
  for (const auto& order : sort_orders)
    if (order.key != 0)
      choices.push_back(fmt::format("{} {}", order.key, order.label));
  return {"q quit  Sort: " + joined(choices, " "), tone::bar};
}

} // namespace

frame render_top(const snapshot& latest, const sort_order& order, screen_size size) {
  const auto overview = latest.overview.root();
  const auto now = read_time(overview["now"]);
  // About half of the screen is left for the actors.
  const auto room = std::max<std::size_t>(size.rows / 6, 2);

  frame page{headline(overview, now)};
  append(page, leadership_news(overview, now));
  const auto replica_rows = replicas(overview, now);
  add_section(page, "Replicas", replica_rows, replica_rows.size(), room);
  const auto concerns = attention(overview);
  const auto concern_count =
      std::max(overview["attentionTotal"].wide_integer(), std::ssize(concerns));
  add_section(page, "Needs attention", concerns, static_cast<std::size_t>(concern_count), room);
  if (concerns.empty())
    page.push_back({"Nothing needs attention", tone::heading});
  const auto balancers = load_balancers(latest.load_balancers.root());
  add_section(page, "Load balancers", balancers, balancers.size(), room);
  add_actors(page, latest.actors, order, size.columns);
  return cropped(std::move(page), size);
}

frame render_live_top(const std::optional<snapshot>& latest,
                      const std::optional<failure>& last_failure, const sort_order& order,
                      screen_size size) {
  frame page;
  if (last_failure) {
    page.push_back({latest ? "Disconnected, and trying again. Below is the last answer."
                           : "Disconnected, and trying again.",
                    tone::error});
    append(page, toned(split(last_failure->message, "\n"), tone::warning));
  } else if (!latest) {
    page.push_back({"Connecting…"});
  }
  if (latest)
    for (const auto& line : render_top(*latest, order, size))
      page.push_back({line.text, last_failure ? tone::stale : line.look});
  page.resize(size.rows - 1);
  page.push_back(keys());
  return cropped(std::move(page), size);
}

} // namespace troupe::terminal
