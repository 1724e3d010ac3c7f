#pragma once

#include "adapters/haproxy/check_reader.hpp"
#include "adapters/haproxy/configuration.hpp"
#include "adapters/haproxy/runtime_map.hpp"

namespace troupe::haproxy {

enum class reload_need : std::uint8_t {
  none,
  /// Every route can be served meanwhile, though not all as their policies ask.
  patient,
  /// Some upstream cannot be served without it.
  prompt,
  /// A port cannot be bound without it, or nothing can be loaded at all.
  urgent,
};

/// What one worker holds. It gives the files from which that worker starts, and from then on keeps
/// it as wanted through the runtime API.
class worker {
public:
  worker(const configuration& config, const proxy_plan& plan, const engine_options& options);

  string_map files(const std::string& fixed_sections) const;

  /// Notes what `follow` is to look at. It looks at nothing else, so its cost follows the change.
  void expect(const route_changes& changes, const route_data& routes);

  reload_need need_for(const configuration& config) const;

  /// Does all that it can without a reload, and returns how many endpoints came or went. After a
  /// failure it no longer knows what the worker holds.
  result<int> follow(const configuration& config, const proxy_plan& plan);

  /// The parts that `follow` last failed to give the worker as they are wanted.
  const reasons_by_part& shortfalls() const { return shortfalls_; }

  /// Removes what has gone, once no request can be using it, and adds the shortcuts that are due.
  result<done> sweep(const configuration& config);

  /// The sections that have been taken, released or given other servers since the last call.
  section_changes take_section_changes() { return std::exchange(section_changes_, {}); }

private:
  result<done> follow_certificates(const configuration& config);
  result<int> follow_servers(const proxy_plan& plan);
  /// Notes a refusal, and passes on any other failure.
  result<done> note(const std::string& part, const failure& why);
  void assign_sections(const wanted_backends& wanted);
  void want_sections(const section_pair* pair, bool is_in_use);
  void want_upstream(const std::string& id, const route_data& routes);

  runtime_api api_;
  std::set<std::string> passed_sections_;
  tls_store tls_;
  /// The ids of the upstreams that the worker may not have as they are wanted.
  std::set<std::string> unsettled_;
  backend_pool pool_;
  runtime_map checks_;
  runtime_map upstreams_;
  runtime_map records_;
  runtime_map index_;
  runtime_map shortcuts_;
  runtime_map shortcut_prefixes_;
  reasons_by_part shortfalls_;
  section_changes section_changes_;
};

} // namespace troupe::haproxy
