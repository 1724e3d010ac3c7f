#pragma once

#include "adapters/haproxy/section_pair.hpp"

namespace troupe::haproxy {

/// By the upstream's id.
using backends_by_id = std::map<std::string, backend>;

/// All of one worker's backend sections, and which upstream has which pair. An upstream whose
/// settings change moves to another pair, so that its requests in hand keep theirs.
class backend_pool {
public:
  /// For a worker that is to start with these.
  backend_pool(const backends_by_id& wanted, const proxy_plan& plan);

  std::string text() const;

  /// How many more pairs of each profile it would take to serve these as they ask.
  std::map<profile, std::size_t> shortage_for(const backends_by_id& wanted) const;

  /// Gives each upstream a pair, and returns those that did not get what they ask. Such a one keeps
  /// the pair that it has, or else gets one with the default profile if there is any.
  std::set<std::string> assign(const backends_by_id& wanted);

  /// By the upstream's id.
  std::map<std::string, section_pair*> pairs_in_use();

  void sweep(const runtime_api& api);

private:
  bool is_served(const std::string& id, const backend& settings) const;
  bool move_to_spare(const std::string& id, const backend& settings);

  std::vector<section_pair> pairs_;
  std::map<std::string, std::size_t> numbers_;
};

} // namespace troupe::haproxy
