#pragma once

#include "adapters/haproxy/check_reader.hpp"
#include "adapters/haproxy/configuration.hpp"
#include "adapters/haproxy/master.hpp"
#include "adapters/haproxy/server_list.hpp"

namespace troupe::haproxy {

/// Decides what each change takes: nothing, the runtime API or a reload. Every call blocks, and all
/// must come from one thread.
class feeder {
public:
  /// The feeder tells `checks` of each new worker, and keeps the reference.
  feeder(engine_options options, check_reader& checks, std::stop_token stop);

  result<done> load(proxy_plan plan);

  /// Notices a new certificate or HAProxy's death, and deletes the servers that have gone.
  void look_around();

  /// Drains HAProxy, after which nothing is loaded.
  void drain(duration patience);

private:
  result<done> reload(configuration config, const secret_text& certificate);
  result<done> load_tables();
  result<done> follow_endpoints();
  void follow_certificate();
  result<secret_text> read_certificate() const;
  void say(log_level level, const std::string& message) const;

  engine_options options_;
  check_reader& checks_;
  master haproxy_;
  /// The latest, whether or not its tables could be loaded.
  proxy_plan plan_;
  bool has_plans_tables_ = false;
  /// What the worker serves. Unset until there is one.
  std::optional<configuration> config_;
  /// The worker's servers. They are unset until there is a worker, and while they are in doubt.
  std::optional<server_list> servers_;
  secret_text certificate_;
  secret_text refused_certificate_;
  instant last_reload_;
  bool has_ended_ = false;
};

} // namespace troupe::haproxy
