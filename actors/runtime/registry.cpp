#include "actors/runtime/registry.hpp"

namespace troupe {

void actor_page::set_state(actor_state state) {
  edit([&](actor_facts& facts) { facts.state = state; });
}

void actor_page::begin_reconcile(wall_time now, std::vector<trigger> triggers) {
  edit([&](actor_facts& facts) {
    if (timeline_.size() == reconciles_kept)
      timeline_.erase(timeline_.begin());
    timeline_.push_back({.start = now, .triggers = std::move(triggers)});
    facts.state = actor_state::reconciling;
    facts.next_retry.reset();
    ++facts.reconciles;
  });
}

void actor_page::begin_step(wall_time now, std::string name) {
  const std::scoped_lock lock{mutex_};
  if (!timeline_.empty() && timeline_.back().steps.size() < details_kept)
    timeline_.back().steps.push_back({now, std::move(name)});
}

void actor_page::end_reconcile(wall_time now, std::string outcome) {
  const std::scoped_lock lock{mutex_};
  if (timeline_.empty() || timeline_.back().end)
    return;
  timeline_.back().end = now;
  timeline_.back().outcome = std::move(outcome);
}

void actor_page::note_error(std::string error) {
  edit([&](actor_facts& facts) {
    facts.last_error = std::move(error);
    ++facts.errors;
  });
}

actor_facts actor_page::read() const {
  auto facts = summary();
  const std::scoped_lock lock{mutex_};
  facts.timeline = timeline_;
  return facts;
}

actor_facts actor_page::summary() const {
  const std::scoped_lock lock{mutex_};
  auto facts = facts_;
  facts.mailbox = mailbox;
  return facts;
}

std::shared_ptr<actor_page> registry::add(const std::string& kind, const std::string& object,
                                          const std::string& parent) {
  const auto id = actor_id(kind, object);
  auto page = std::make_shared<actor_page>(actor_facts{id, kind, object, parent});
  const std::scoped_lock lock{mutex_};
  pages_[id] = page;
  return page;
}

void registry::remove(const std::string& id) {
  const std::scoped_lock lock{mutex_};
  pages_.erase(id);
}

std::optional<actor_facts> registry::find(const std::string& id) const {
  const std::scoped_lock lock{mutex_};
  const auto found = pages_.find(id);
  return found == pages_.end() ? std::nullopt : std::optional{found->second->read()};
}

std::vector<actor_facts> registry::of_kind(const std::string& kind) const {
  return with_id_prefix(kind + "/");
}

std::vector<actor_facts> registry::all() const {
  return with_id_prefix("");
}

std::vector<actor_facts> registry::with_id_prefix(const std::string& prefix) const {
  // Pages are copied outside the lock, so that a long read does not hold up supervisors.
  std::vector<std::shared_ptr<actor_page>> pages;
  {
    const std::scoped_lock lock{mutex_};
    for (auto at = pages_.lower_bound(prefix); at != pages_.end() && at->first.starts_with(prefix);
         ++at)
      pages.push_back(at->second);
  }
  std::vector<actor_facts> facts;
  facts.reserve(pages.size());
  for (const auto& page : pages)
    facts.push_back(page->summary());
  return facts;
}

} // namespace troupe
