#include "adapters/cli/console_server.hpp"

#include "adapters/cli/traffic_link.hpp"
#include "adapters/http/blocking.hpp"

#include <fmt/core.h>

namespace troupe::cli {

console_server::~console_server() {
  if (leaving_)
    std::ignore = http::wait_for(loop_, *leaving_);
  loop_.stop();
}

void console_server::sign_off() {
  if (replicas_)
    leaving_ = replicas_->leave();
}

result<done> console_server::open(const runtime& replica, const runtime_options& options,
                                  const kubernetes::access& cluster,
                                  const config::settings& given) {
  if (given.console_address.empty())
    return done{};
  const auto access = console::access_rules_for(given.console_address, given.console_token_file);
  auto identity = kubernetes::identity_source(cluster);
  if (!access || !identity)
    return access ? identity.error() : access.error();

  const replica_facts self{options.election.identity, TROUPE_VERSION,
                           to_micro_timestamp(options.wall_clock())};
  const auto describe_self = [&replica, self, clock = options.wall_clock] {
    auto present = self;
    present.last_seen = to_micro_timestamp(clock());
    present.is_ready = replica.problems().empty();
    return present;
  };
  const auto& lease = options.election.lease;
  replicas_ = std::make_unique<kubernetes::replica_list>(
      loop_, cluster, std::move(*identity),
      kubernetes::replica_list::options{
          {lease.ns, lease.name + "-replicas"}, describe_self, options.log});
  replicas_->join();
  service_ = std::make_unique<console::service>(
      replica, console::console_options{*access, given.console_actions, describe_self,
                                        [this] { return replicas_->members(); }, options.log,
                                        options.wall_clock, make_traffic_source(loop_)});

  const auto port = http::serve_async(loop_, given.console_address, [this](const auto& request) {
    return service_->answer(request);
  });
  // Nobody asked for the usual address, so finding it taken must not stop the controller.
  if (!port && given.console_address != config::default_console_address)
    return failure{fault::rejected, "console-address: " + port.error().message};
  options.log->write({.level = port ? log_level::info : log_level::warning,
                      .message = port ? fmt::format("the console is on port {}", *port)
                                      : "there is no console: " + port.error().message});
  return done{};
}

} // namespace troupe::cli
