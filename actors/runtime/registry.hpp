#pragma once

#include "actors/runtime/actor_stats.hpp"

namespace troupe {

/// Every live actor's stats. Any thread may use it.
class registry {
public:
  /// The id is `kind/object`, or just `kind` if there is no object.
  std::shared_ptr<actor_stats> add(const std::string& kind, const std::string& object,
                                   const std::string& parent);
  void remove(const std::string& id);

  std::optional<actor_facts> find(const std::string& id) const;
  std::vector<actor_facts> of_kind(const std::string& kind) const;
  std::vector<actor_facts> all() const;

  /// The stats of each actor whose id has that prefix, in the order of their ids.
  std::vector<shared<actor_stats>> all_stats(const std::string& id_prefix = {}) const;
  const history& past() const { return *past_; }

private:
  std::vector<actor_facts> with_id_prefix(const std::string& prefix) const;

  std::shared_ptr<history> past_ = std::make_shared<history>();
  mutable std::mutex mutex_;
  std::map<symbol, std::shared_ptr<actor_stats>> stats_;
};

inline std::string actor_id(const std::string& kind, const std::string& object) {
  return object.empty() ? kind : kind + "/" + object;
}

} // namespace troupe
