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

  reload_need need_for(const configuration& config) const;

  /// Does all that it can without a reload, and returns how many endpoints came or went. After a
  /// failure it no longer knows what the worker holds.
  result<int> follow(const configuration& config, const proxy_plan& plan);

  /// The parts that `follow` last failed to give the worker as they are wanted.
  const reasons_by_part& shortfalls() const { return shortfalls_; }

  /// Removes what has gone, once no request can be using it.
  result<done> sweep(const configuration& config);

  sections_by_port sections();

private:
  result<done> follow_certificates(const configuration& config);
  result<int> follow_servers(const proxy_plan& plan);
  result<done> follow_routes(const configuration& config);
  /// Notes a refusal, and passes on any other failure.
  result<done> note(const std::string& part, const failure& why);
  string_map check_paths();
  string_map upstream_records(const configuration& config);
  string_map index(const configuration& config);

  runtime_api api_;
  std::set<std::string> passed_sections_;
  tls_store tls_;
  backend_pool pool_;
  shared<route_data> routes_;
  runtime_map checks_;
  runtime_map upstreams_;
  runtime_map records_;
  runtime_map index_;
  reasons_by_part shortfalls_;
};

} // namespace troupe::haproxy
