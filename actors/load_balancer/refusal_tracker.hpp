#pragma once

#include "actors/rules/diff/planned_write.hpp"
#include "actors/rules/observed/refusals.hpp"
#include "messages/base/backoff.hpp"
#include "messages/base/result.hpp"

namespace troupe {

/// Remembers what OCI has refused, so that the rules go round it. Each refusal lapses after a pause
/// that doubles, and what was refused is then tried again.
class refusal_tracker {
public:
  explicit refusal_tracker(random_engine& random) : random_(random) {}

  /// `is_retried` says that the write has no way round, and is tried again meanwhile.
  void write_refused(const rules::planned_write& attempt, const failure& why, bool is_retried,
                     instant now);

  /// An edited route deserves a new try at once.
  void forget(const rules::route_tag& route) { routes_.erase(route); }

  rules::refusals standing_at(instant now) const;
  std::optional<instant> next_lapse(instant now) const;

private:
  struct refusal_record {
    rules::refusal last;
    instant lapses_at;
    duration pause{};
  };

  void note(refusal_record& record, const failure& why, duration first_pause, instant now);

  random_engine& random_;
  std::map<rules::route_tag, refusal_record> routes_;
  std::map<std::string, refusal_record> targets_;
};

} // namespace troupe
