#pragma once

#include "adapters/haproxy/section_pair.hpp"

namespace troupe::haproxy {

/// By the upstream's id.
using backends_by_id = std::map<std::string, backend>;
/// What some upstreams ask for now, by their ids. It is null for one that is not to be served.
using wanted_backends = std::map<std::string, const backend*>;

/// All of one worker's backend sections, and which upstream has which pair. An upstream whose
/// settings change moves to another pair, so that its requests in hand keep theirs.
class backend_pool {
public:
  /// For a worker that is to start with these.
  backend_pool(const wanted_backends& wanted, const proxy_plan& plan);

  std::string text() const;

  /// How many more pairs of each profile it would take to serve these as they ask.
  std::map<profile, std::size_t> shortage_for(const wanted_backends& wanted) const;

  /// Gives each of these a pair, and returns those that did not get what they ask. Such a one keeps
  /// the pair that it has, or else gets one with the default profile if there is any.
  std::set<std::string> assign(const wanted_backends& wanted);

  /// Null if the upstream has none.
  section_pair* pair_of(const std::string& id);

  void sweep(const runtime_api& api);

private:
  bool is_served(const std::string& id, const backend& settings) const;
  bool move_to_spare(const std::string& id, const backend& settings);
  void release(const std::string& id);

  std::vector<section_pair> pairs_;
  std::map<profile, std::set<std::size_t>> spare_;
  std::map<std::string, std::size_t> numbers_;
};

} // namespace troupe::haproxy
