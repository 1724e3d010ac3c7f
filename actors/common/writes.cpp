#include "actors/common/writes.hpp"

namespace troupe {

rules::observation observe(const context& self, const object& subject) {
  return {subject.meta.generation, to_timestamp(self.wall_clock())};
}

bool has_finalizer(const metadata& meta, const std::string& finalizer) {
  return contains(meta.finalizers, finalizer);
}

void set_finalizer(metadata& meta, const std::string& finalizer, bool is_wanted) {
  if (!is_wanted)
    std::erase(meta.finalizers, finalizer);
  else if (!meta.deleting && !has_finalizer(meta, finalizer))
    meta.finalizers.push_back(finalizer);
}

void add_shown(std::vector<shown_condition>& shown, const std::string& scope,
               const std::vector<condition>& conditions) {
  for (const auto& each : conditions)
    shown.push_back({scope, each, rules::is_problem(each)});
}

} // namespace troupe
