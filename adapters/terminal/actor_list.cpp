#include "adapters/terminal/actor_list.hpp"

#include <algorithm>

namespace troupe::terminal {
namespace {

const std::vector<std::string> heading{"ACTOR",  "STATE",    "MAILBOX", "RECONCILES",
                                       "ERRORS", "RESTARTS", "TIME",    "REMARK"};

/// The last error may be long past, so it shows only while the actor suffers from it.
std::string remark_of(json::view actor) {
  const auto state = actor["state"].text();
  const bool is_failing = state == "backing_off" || state == "restarting" || state == "quarantined";
  const auto remark = shown(actor["remark"]);
  const auto error = is_failing ? shown(actor["lastError"]) : "";
  return joined({remark, error == remark ? "" : error}, ": ");
}

std::vector<std::string> row_of(json::view actor, const std::string& branch = {}) {
  const bool has_run =
      actor["reconciles"].wide_integer() > 0 || actor["state"].text() == "reconciling";
  return {branch + shown(actor["id"]),
          shown(actor["state"]),
          shown_count(actor["mailbox"]),
          shown_count(actor["reconciles"]),
          shown_count(actor["errors"]),
          shown_count(actor["restarts"]),
          has_run ? brief(read_milliseconds(actor["reconcileMs"])) : "-",
          remark_of(actor)};
}

/// Keeps both ends, since OCIDs and generated names differ only at the end.
std::string without_middle(const std::string& id, std::size_t width) {
  constexpr std::size_t tail = 8;
  if (width_of(id) <= width)
    return id;
  const auto end = id.substr(id.size() - tail);
  const bool is_ascii = std::ranges::none_of(end, [](char byte) { return (byte & 0x80) != 0; });
  return is_ascii ? fitted(id, width - tail) + end : fitted(id, width);
}

/// One long id must not push the figures off the screen.
lines fit_table(table rows, std::size_t width) {
  constexpr std::size_t figures = 60;
  constexpr std::size_t narrowest_id = 24;
  const auto id_width = std::max(width, figures + narrowest_id) - figures;
  for (auto& row : rows)
    row.front() = without_middle(row.front(), id_width);
  auto text = aligned(rows);
  for (auto& line : text)
    line = fitted(line, width);
  return text;
}

class tree {
public:
  tree(json::view actors, const std::set<std::string>& wanted, bool with_descendants) {
    for (const auto& actor : actors.items())
      parents_[actor["id"].text()] = actor["parent"].text();

    std::set<std::string> kept;
    for (const auto& [id, parent] : parents_) {
      const auto line = ancestry(id);
      const auto is_wanted = [&](const std::string& each) { return wanted.contains(each); };
      if (is_wanted(id) || (with_descendants && std::ranges::any_of(line, is_wanted)))
        kept.insert(line.begin(), line.end());
    }

    for (const auto& actor : actors.items()) {
      const auto parent = actor["parent"].text();
      if (kept.contains(actor["id"].text()))
        (kept.contains(parent) ? children_[parent] : roots_).push_back(actor);
    }
  }

  table rows() const {
    table all{heading};
    for (const auto& root : roots_) {
      all.push_back(row_of(root));
      add_children(all, root, "", 1);
    }
    return all;
  }

private:
  /// Far deeper than any supervision goes. It ends a cycle in a broken answer.
  static constexpr std::size_t deepest = 8;

  /// The actor, its supervisor, and so on.
  std::vector<std::string> ancestry(std::string id) const {
    std::vector<std::string> line;
    for (; parents_.contains(id) && line.size() < deepest; id = parents_.at(id))
      line.push_back(id);
    return line;
  }

  void add_children(table& all, json::view parent, const std::string& indent,
                    std::size_t depth) const {
    const auto found = children_.find(parent["id"].text());
    if (found == children_.end() || depth == deepest)
      return;
    for (const auto& child : found->second) {
      const bool is_last = &child == &found->second.back();
      all.push_back(row_of(child, indent + (is_last ? "└─ " : "├─ ")));
      add_children(all, child, indent + (is_last ? "   " : "│  "), depth + 1);
    }
  }

  string_map parents_;
  std::vector<json::view> roots_;
  std::map<std::string, std::vector<json::view>> children_;
};

} // namespace

lines render_table(json::view actors, std::size_t width) {
  table rows{heading};
  for (const auto& actor : actors.items())
    rows.push_back(row_of(actor));
  return fit_table(std::move(rows), width);
}

lines render_tree(json::view actors, const std::set<std::string>& wanted, bool with_descendants,
                  std::size_t width) {
  return fit_table(tree{actors, wanted, with_descendants}.rows(), width);
}

} // namespace troupe::terminal
