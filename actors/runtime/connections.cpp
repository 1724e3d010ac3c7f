#include "actors/runtime/connections.hpp"

namespace troupe {
namespace {

struct peer {
  explicit peer(const actor_stats& stats) : facts(stats.summary()), wired(stats.read_wiring()) {}

  const std::vector<topic>& reads() const {
    static const std::vector<topic> nothing;
    return wired.reads ? *wired.reads : nothing;
  }

  actor_facts facts;
  wiring wired;
};

std::string source_of(const kind& type) {
  return actor_id(type.api_version.empty() ? "Board" : "Watcher", std::string{type.name});
}

std::string describe(const topic& read) {
  return std::string{read.type->name} + " " + read.lookup;
}

/// The topics under which its object and its reports can be found, of the kinds that `is_wanted`.
template <class Filter>
std::set<topic> offers_of(const peer& author, Filter is_wanted) {
  std::set<topic> offered;
  const auto offer = [&](const kind* type, const object& each) {
    for (const auto& lookup : lookups_of(each))
      if (lookup != every_object)
        offered.insert({type, lookup});
  };
  if (author.wired.subject && is_wanted(author.wired.subject_type))
    offer(author.wired.subject_type, *author.wired.subject);
  for (const auto& [type, reports] : author.wired.published)
    if (is_wanted(type))
      for (const auto& report : *reports)
        offer(type, *report);
  return offered;
}

/// An actor with no object of its own, such as a Service's, may still be named after one.
bool provides(const peer& author, const std::set<topic>& offered, const topic& read) {
  return offered.contains(read)
         || (read.type->name == author.facts.kind && read.lookup == author.facts.object);
}

class tracer {
public:
  explicit tracer(peer centre)
      : centre_(std::move(centre)),
        offered_(offers_of(centre_, [](const kind*) { return true; })),
        unanswered_(centre_.reads().begin(), centre_.reads().end()) {
    for (const auto& read : centre_.reads())
      kinds_read_.insert(read.type);
  }

  void meet(const peer& other) {
    if (other.facts.id == centre_.facts.id)
      return;
    for (const auto& read : other.reads())
      if (provides(centre_, offered_, read) || source_of(*read.type) == centre_.facts.id)
        found_.dependents[other.facts.id].insert(describe(read));

    const auto offered =
        offers_of(other, [&](const kind* type) { return kinds_read_.contains(type); });
    for (const auto& read : centre_.reads()) {
      if (!provides(other, offered, read))
        continue;
      found_.depends_on[other.facts.id].insert(describe(read));
      unanswered_.erase(read);
    }
  }

  connections finish() && {
    for (const auto& read : unanswered_)
      found_.depends_on[source_of(*read.type)].insert(describe(read));
    return std::move(found_);
  }

private:
  peer centre_;
  std::set<topic> offered_;
  std::set<const kind*> kinds_read_;
  std::set<topic> unanswered_;
  connections found_;
};

} // namespace

connections connections_of(const registry& actors, const std::string& id) {
  const auto named = actors.all_stats(id);
  if (named.empty() || named.front()->summary().id != id)
    return {};
  tracer trace{peer{*named.front()}};
  for (const auto& stats : actors.all_stats())
    trace.meet(peer{*stats});
  return std::move(trace).finish();
}

} // namespace troupe
