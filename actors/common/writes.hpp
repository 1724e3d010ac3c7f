#pragma once

// The writes that several kinds of actor make to their own objects.

#include "actors/rules/core/conditions.hpp"
#include "actors/rules/core/parent_entries.hpp"
#include "actors/runtime/context.hpp"

namespace troupe {

rules::observation observe(const context& self, const object& subject);

bool has_finalizer(const metadata& meta, const std::string& finalizer);
/// The API server refuses a new finalizer on an object that is being deleted.
void set_finalizer(metadata& meta, const std::string& finalizer, bool is_wanted);

void add_shown(std::vector<shown_condition>& shown, const std::string& scope,
               const std::vector<condition>& conditions);

/// Events follow the write, so that one transition raises them once, whichever replica made it.
template <class T>
task<result<done>> save_status(context& self, T changed, std::vector<notice> notices) {
  auto saved = co_await self.save(object_part::status, std::move(changed));
  if (saved)
    for (auto& news : notices)
      self.announce(std::move(news));
  co_return saved;
}

/// For an object whose only condition is Accepted. `after` is a copy of the subject.
template <class T>
task<result<done>> save_acceptance(context& self, T after, std::optional<std::string> problem,
                                   std::string reason_if_rejected) {
  const auto before = self.subject<T>();
  rules::condition_editor{after.conditions, observe(self, after)}.set_true_unless(
      "Accepted", problem ? std::optional{rejection{reason_if_rejected, *problem}} : std::nullopt,
      "Troupe accepts this " + std::string{T::type.name});
  std::vector<shown_condition> shown;
  add_shown(shown, "", after.conditions);
  self.show_conditions(std::move(shown));
  if (after == *before)
    co_return done{};
  co_return co_await save_status(self, after,
                                 rules::notices_between(before->conditions, after.conditions));
}

} // namespace troupe
