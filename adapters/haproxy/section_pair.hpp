#pragma once

#include "adapters/haproxy/sections.hpp"
#include "adapters/haproxy/stream_list.hpp"

namespace troupe::haproxy {

/// One pair of a worker's backend sections, whose servers it keeps equal to one upstream's
/// endpoints.
class section_pair {
public:
  section_pair(std::size_t number, profile inherited) : number_(number), inherited_(inherited) {}

  std::array<std::string, 2> names() const { return section_names(number_); }
  const profile& inherited() const { return inherited_; }
  bool is_spare() const { return !settings_; }
  /// These two are for a pair that is not spare.
  const backend& settings() const { return settings_.value(); }
  const string_map& servers() const { return servers_; }

  /// For a worker that has yet to start.
  void start_with(backend settings, const proxy_plan& plan);
  std::string text() const;

  /// The pair must be spare. It has no server until it follows a plan.
  void take(backend settings);

  /// Returns how many endpoints came or went. If HAProxy refuses one, the others are still
  /// followed.
  result<int> follow(const proxy_plan& plan, const runtime_api& api);

  /// The pair serves the requests that are on their way to it, and is spare once they have ended.
  void release();

  /// Deletes the servers that have gone, and whose last requests have ended.
  void sweep(const runtime_api& api, stream_list& streams);

private:
  result<done> admit(const std::string& name, const std::string& definition,
                     const runtime_api& api);
  result<int> retire_all_but(const string_map& wanted, const runtime_api& api);

  std::size_t number_;
  profile inherited_;
  std::optional<backend> settings_;
  /// What `servers_` was made from. It is unset while they differ.
  std::optional<shared<service_report>> service_;
  string_map servers_;
  /// When each disabled server may be deleted, by its section's name and its own.
  std::map<std::string, instant> disabled_;
  std::optional<instant> release_time_;
};

} // namespace troupe::haproxy
