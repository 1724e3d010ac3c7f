#include "adapters/terminal/actors_command.hpp"

#include "adapters/system/spelling.hpp"
#include "adapters/system/text.hpp"
#include "adapters/terminal/actor_detail.hpp"
#include "adapters/terminal/actor_list.hpp"
#include "adapters/terminal/screen.hpp"
#include "adapters/terminal/selection.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

namespace troupe::terminal {
namespace {

std::vector<std::string> ids_of(json::view actors) {
  return actors.each([](json::view actor) { return actor["id"].text(); });
}

lines as_json(const console_answer& answer) {
  return {printable_json(answer.body.root().dump())};
}

failure no_such_actor(const std::string& id, std::vector<std::string> similar) {
  constexpr std::size_t most_suggested = 5;
  similar.resize(std::min(similar.size(), most_suggested));
  const auto advice = similar.empty() ? "`troupe actors` lists them all"
                                      : "Did you mean " + joined(similar, " or ") + "?";
  return {fault::not_found, printable(fmt::format("there is no actor {}. {}", id, advice))};
}

/// One run of the command.
class inquiry {
public:
  inquiry(console_client& console, actors_request request, selection chosen, std::size_t width)
      : console_(console),
        request_(std::move(request)),
        chosen_(std::move(chosen)),
        width_(width) {}

  task<result<lines>> run() {
    const auto overview = co_await console_.get("overview");
    if (!overview)
      co_return overview.error();
    overview_ = overview->body.root();

    auto parts = split(request_.id, "/");
    if (!parts.empty()) {
      const auto kind = find_kind(parts.front(), overview_);
      if (!kind)
        co_return failure{fault::not_found, no_such_kind(parts.front())};
      chosen_.kind = parts.front() = *kind;
    }
    co_return co_await (parts.size() > 1 ? show_one(parts) : show_many());
  }

private:
  task<result<console_answer>> get_actor(std::string id) {
    return console_.get("actors", {}, std::move(id));
  }

  std::string no_such_kind(const std::string& typed) const {
    const auto kinds = overview_["kinds"].each([](json::view each) { return shown(each["kind"]); });
    const auto advice = suggestion(typed, views_of(kinds));
    return fmt::format("there is no actor of the kind {}{} There are: {}", printable(typed),
                       advice.empty() ? "." : advice, joined(kinds, ", "));
  }

  task<result<lines>> show_many() {
    const auto matches = co_await console_.get("actors", chosen_.parameters(overview_));
    if (!matches)
      co_return matches.error();
    if (request_.as_json)
      co_return as_json(*matches);
    const auto ids = ids_of(matches->body.root());
    if (ids.empty())
      co_return nothing_matches();
    if (!request_.as_tree)
      co_return render_table(matches->body.root(), width_);
    co_return co_await show_tree(ids, false);
  }

  lines nothing_matches() const {
    const bool is_kind_known = chosen_.kind.empty() || find_kind(chosen_.kind, overview_);
    return {is_kind_known ? "No actor matches."
                          : "No actor matches: " + no_such_kind(chosen_.kind)};
  }

  task<result<lines>> show_tree(std::vector<std::string> ids, bool with_descendants) {
    selection everything;
    everything.order = chosen_.order;
    const auto all = co_await console_.get("actors", everything.parameters(overview_));
    if (!all)
      co_return all.error();
    const std::set<std::string> wanted(ids.begin(), ids.end());
    co_return render_tree(all->body.root(), wanted, with_descendants, width_);
  }

  task<result<lines>> show_one(std::vector<std::string> parts) {
    auto actor = co_await get_actor(joined(parts, "/"));
    if (actor.failed_with(fault::not_found))
      actor = co_await search(parts);
    if (!actor)
      co_return actor.error();
    if (request_.as_json)
      co_return as_json(*actor);
    if (!request_.as_tree)
      co_return co_await show_in_full(actor->body.root());
    co_return co_await show_tree({actor->body.root()["id"].text()}, true);
  }

  task<result<lines>> show_in_full(json::view actor) {
    if (actor["kind"].text() != "LoadBalancer")
      co_return render_actor(actor, width_, {}, overview_);
    const auto details = co_await console_.get("load-balancers", {}, actor["object"].text());
    // An actor that has just started has nothing to show yet.
    if (details.failed_with(fault::not_found))
      co_return render_actor(actor, width_, {}, overview_);
    if (!details)
      co_return details.error();
    co_return render_actor(actor, width_, details->body.root(), overview_);
  }

  /// Finds an id that was typed in another case, or as kubectl has it: `KIND/NAME -n NAMESPACE`.
  task<result<console_answer>> search(std::vector<std::string> parts) {
    const auto similar = co_await console_.get("actors", {{"search", parts.back()}});
    if (!similar)
      co_return similar.error();
    if (parts.size() == 2)
      parts.insert(parts.begin() + 1, chosen_.ns);
    const auto meant = joined(parts, "/");
    const auto ids = ids_of(similar->body.root());
    const auto found =
        std::ranges::find_if(ids, [&](const std::string& id) { return boost::iequals(id, meant); });
    if (found == ids.end())
      co_return no_such_actor(meant, ids);
    co_return co_await get_actor(*found);
  }

  console_client& console_;
  actors_request request_;
  selection chosen_;
  std::size_t width_;
  /// Valid while `run` runs.
  json::view overview_;
};

} // namespace

result<lines> describe_actors(const actors_request& request, std::size_t width) {
  const auto chosen = selection::from(request.filter, "id");
  if (!chosen)
    return chosen.error();
  const auto console = console_client::open(request.console);
  if (!console)
    return console.error();
  inquiry asking{**console, request, *chosen, width};
  return (*console)->begin(asking.run()).get();
}

result<done> show_actors(const actors_request& request) {
  const auto text = describe_actors(request, output_size().columns);
  return text ? print(*text) : text.error();
}

} // namespace troupe::terminal
