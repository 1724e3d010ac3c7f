#include "adapters/console/actor_list.hpp"

#include "adapters/console/actor_views.hpp"
#include "adapters/console/responses.hpp"
#include "adapters/system/system.hpp"
#include "messages/base/numbers.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace troupe::console {
namespace {

/// A column's value in one row. A column fills in one of the two.
using sort_key = std::pair<std::string_view, double>;
using column = sort_key (*)(const actor_facts&, wall_time now);

sort_key number(auto value) {
  return {{}, static_cast<double>(value)};
}

const std::map<std::string, column> columns{
    {"id", [](const actor_facts& actor, wall_time) { return sort_key{actor.id, 0}; }},
    {"kind", [](const actor_facts& actor, wall_time) { return sort_key{actor.kind, 0}; }},
    {"namespace",
     [](const actor_facts& actor, wall_time) { return sort_key{namespace_of(actor), 0}; }},
    {"state",
     [](const actor_facts& actor, wall_time) { return sort_key{name_of(actor.state), 0}; }},
    {"mailbox", [](const actor_facts& actor, wall_time) { return number(actor.mailbox); }},
    {"reconciles", [](const actor_facts& actor, wall_time) { return number(actor.reconciles); }},
    {"errors", [](const actor_facts& actor, wall_time) { return number(actor.errors); }},
    {"restarts", [](const actor_facts& actor, wall_time) { return number(actor.restarts); }},
    {"reconcileMs", [](const actor_facts& actor, wall_time now) {
       return number(to_seconds(reconcile_time(actor, now)) * 1000);
     }}};

/// The list's query. Its constructor throws `invalid_argument` at a parameter that makes no sense.
class actor_query {
public:
  actor_query(const http::incoming_request& request, wall_time now)
      : request_(request),
        now_(now),
        parent_(request.parameter("parent")),
        search_(boost::to_lower_copy(trimmed(request.parameter("search")))),
        sort_(columns.at(choice("sort", std::views::keys(columns), "id"))),
        is_descending_(choice("order", std::array{"asc", "desc"}, "asc") == "desc"),
        offset_(amount<std::size_t>("offset", 0)),
        limit_(amount("limit", std::numeric_limits<std::size_t>::max())) {
    choice("state", actor_state_names, "idle");
    for (const auto* name : {"kind", "namespace", "state"})
      if (auto wanted = request.parameter(name); !wanted.empty())
        equals_.emplace_back(columns.at(name), std::move(wanted));
    for (const auto& [name, of] : {std::pair{"minMailbox", "mailbox"},
                                   {"minRestarts", "restarts"},
                                   {"minReconcileMs", "reconcileMs"}})
      if (const auto least = amount(name, 0.0); least > 0)
        floors_.emplace_back(columns.at(of), least);
  }

  bool keeps(const actor_facts& actor) const {
    const auto is_equal = [&](const auto& test) {
      return test.first(actor, now_).first == test.second;
    };
    const auto reaches = [&](const auto& test) {
      return test.first(actor, now_).second >= test.second;
    };
    return std::ranges::all_of(equals_, is_equal) && std::ranges::all_of(floors_, reaches)
           && (parent_.empty() || parent_ == (actor.parent.empty() ? "none" : actor.parent))
           && (search_.empty()
               || boost::to_lower_copy(actor.id.str()).find(search_) != std::string::npos);
  }

  /// `rows` come in the order of their ids, which settles ties.
  std::span<const actor_facts* const> page_of(std::vector<const actor_facts*>& rows) const {
    std::ranges::stable_sort(
        rows,
        [&](const auto& one, const auto& other) {
          return is_descending_ ? other < one : one < other;
        },
        [&](const actor_facts* actor) { return sort_(*actor, now_); });
    const auto rest = std::span{rows}.subspan(std::min(offset_, rows.size()));
    return rest.first(std::min(limit_, rest.size()));
  }

private:
  std::string choice(const char* name, const auto& choices, const char* otherwise) const {
    auto text = request_.parameter(name);
    if (!text.empty() && !contains(choices, text))
      throw std::invalid_argument{
          fmt::format("{} must be one of {}", name, fmt::join(choices, ", "))};
    return text.empty() ? otherwise : text;
  }

  template <class Number>
  Number amount(const char* name, Number otherwise) const {
    const auto text = request_.parameter(name);
    if (text.empty())
      return otherwise;
    const auto number = parse_number<Number>(text);
    if (!number || std::isdigit(static_cast<unsigned char>(text.front())) == 0)
      throw std::invalid_argument{fmt::format("{} must be a {}number, 0 or more", name,
                                              std::integral<Number> ? "whole " : "")};
    return *number;
  }

  const http::incoming_request& request_;
  wall_time now_;
  std::string parent_;
  std::string search_;
  column sort_;
  bool is_descending_;
  std::size_t offset_;
  std::size_t limit_;
  std::vector<std::pair<column, std::string>> equals_;
  std::vector<std::pair<column, double>> floors_;
};

http::response list_matches(const registry& actors, const actor_query& query, wall_time now) {
  const auto all = actors.all();
  std::map<std::string_view, std::size_t> children;
  std::vector<const actor_facts*> rows;
  for (const auto& actor : all) {
    ++children[actor.parent];
    if (query.keeps(actor))
      rows.push_back(&actor);
  }
  auto listed = json_response(json::array(query.page_of(rows), [&](const actor_facts* actor) {
    return actor_in_brief(*actor, find_or(children, actor->id, 0), now);
  }));
  listed.headers["x-total-count"] = std::to_string(rows.size());
  return listed;
}

} // namespace

http::response list_actors(const registry& actors, const http::incoming_request& request,
                           wall_time now) {
  try {
    return list_matches(actors, {request, now}, now);
  } catch (const std::invalid_argument& wrong) {
    return error_response(400, wrong.what());
  }
}

} // namespace troupe::console
