#include "adapters/terminal/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace troupe::terminal {
namespace {

constexpr std::size_t most_in_detail = 8;
constexpr std::size_t step_columns = 24;

struct period {
  wall_time start;
  wall_time end;
};

/// What has not ended lasts until now.
period period_of(json::view item, wall_time now) {
  const auto start = read_time(item["start"]);
  return {start, std::max(start, item["end"] ? read_time(item["end"]) : now)};
}

/// A row of cells that together span a period.
class lane {
public:
  lane(period whole, std::size_t columns) : whole_(whole), cells_(columns, " ") {}

  /// However brief the period, it gets a cell.
  void paint(period part, std::string_view mark) {
    for (auto column = column_of(part.start); column <= column_of(part.end); ++column)
      cells_[column] = mark;
  }

  std::string str() const { return "│" + joined(cells_, "") + "│"; }

private:
  std::size_t column_of(wall_time when) const {
    const auto length = std::max<duration>(whole_.end - whole_.start, 1ns);
    const auto share = std::clamp(to_seconds(when - whole_.start) / to_seconds(length), 0.0, 1.0);
    return std::min(cells_.size() - 1,
                    static_cast<std::size_t>(share * static_cast<double>(cells_.size())));
  }

  period whole_;
  std::vector<std::string> cells_;
};

std::vector<wall_time> event_times(json::view actor) {
  const auto time_of = [](json::view event) { return read_time(event["at"]); };
  auto times = actor["queued"].each(time_of);
  for (const auto& reconcile : actor["timeline"].items())
    append(times, reconcile["triggers"].each(time_of));
  return times;
}

period extent_of(json::view actor, wall_time now) {
  auto moments = event_times(actor);
  for (const auto& reconcile : actor["timeline"].items()) {
    const auto [start, end] = period_of(reconcile, now);
    append(moments, {start, end});
  }
  const auto [first, last] = std::ranges::minmax(moments);
  return {first, last};
}

lines overview(json::view actor, wall_time now, std::size_t columns) {
  const auto whole = extent_of(actor, now);
  lane events{whole, columns};
  for (const auto when : event_times(actor))
    events.paint({when, when}, "▼");

  lane reconciles{whole, columns};
  for (const auto& reconcile : actor["timeline"].items())
    reconciles.paint(period_of(reconcile, now), reconcile["end"] ? "█" : "▒");
  // Last, so that a failure shows in a cell that it shares.
  for (const auto& reconcile : actor["timeline"].items())
    if (reconcile["failed"].boolean())
      reconciles.paint(period_of(reconcile, now), "x");

  const auto from = time_of_day(whole.start);
  const auto axis = fmt::format("{}{:^{}}{}", from, brief(whole.end - whole.start),
                                columns + 2 - 2 * from.size(), time_of_day(whole.end));
  return aligned({{"events", events.str()},
                  {"reconciles", reconciles.str()},
                  {"", "└" + repeated("─", columns) + "┘"},
                  {"", axis}},
                 "  ");
}

void add_events(lines& text, json::view events) {
  for (const auto& event : events.items())
    text.push_back(
        fmt::format("    ▼ {}  {}", time_of_day(read_time(event["at"])), shown(event["cause"])));
}

void add_left_out(lines& text, json::view count, std::string_view what) {
  if (count.wide_integer() > 0)
    text.push_back(fmt::format("    and {} more {}", count.wide_integer(), what));
}

void add_steps(lines& text, json::view reconcile, period whole) {
  table rows;
  for (const auto& step : reconcile["steps"].items()) {
    const auto part = period_of(step, whole.end);
    lane bar{whole, step_columns};
    bar.paint(part, step["kind"].text() == "wait" ? "░" : "█");
    rows.push_back(
        {bar.str(), brief(part.end - part.start), shown(step["kind"]), shown(step["name"])});
  }
  append(text, aligned(rows, "    "));
}

void add_reconcile(lines& text, json::view reconcile, wall_time now) {
  const auto whole = period_of(reconcile, now);
  const auto outcome =
      joined({reconcile["failed"].boolean() ? "FAILED" : "", shown(reconcile["outcome"])}, ": ");
  if (const auto gap = reconcile["leftOutBefore"].wide_integer(); gap > 0)
    append(text, {"", fmt::format("  Left out: {} that wrote nothing", gap)});
  text.emplace_back();
  text.push_back(fmt::format("  {}  {}  {}", time_of_day(whole.start),
                             brief(whole.end - whole.start),
                             reconcile["end"] ? outcome : "still running"));
  add_events(text, reconcile["triggers"]);
  add_left_out(text, reconcile["triggersLeftOut"], "events");
  add_steps(text, reconcile, whole);
  add_left_out(text, reconcile["stepsLeftOut"], "steps");
}

} // namespace

lines render_timeline(json::view actor, std::size_t width) {
  const auto reconciles = actor["timeline"].items();
  const bool has_queue = !actor["queued"].items().empty();
  if (reconciles.empty() && !has_queue)
    return {};

  constexpr std::size_t margins = 16;
  const auto now = read_time(actor["now"]);
  auto text = overview(actor, now, std::clamp<std::size_t>(width, 50, 100) - margins);

  const auto latest = std::span{reconciles}.last(std::min(reconciles.size(), most_in_detail));
  if (latest.size() < reconciles.size())
    append(text, {"", fmt::format("  The last {} of {} reconciles; -o json has all.", latest.size(),
                                  reconciles.size())});
  for (const auto& reconcile : latest)
    add_reconcile(text, reconcile, now);
  if (has_queue) {
    append(text, {"", "  Queued for the next reconcile"});
    add_events(text, actor["queued"]);
  }
  return text;
}

} // namespace troupe::terminal
