#include "adapters/cli/replica.hpp"

#include "adapters/cli/connect.hpp"
#include "adapters/cli/exit_status.hpp"
#include "adapters/system/container_limits.hpp"
#include "adapters/system/first_of.hpp"
#include "adapters/system/system.hpp"

#include <array>
#include <climits>
#include <unistd.h>

namespace troupe::cli {

std::shared_ptr<shutdown_signal> await_shutdown(runtime_options& options, http::event_loop& loop) {
  auto end = std::make_shared<shutdown_signal>();
  options.on_fatal = [log = options.log, end](const std::string& actor) {
    log->write({.level = log_level::error, .message = actor + " has died, so this replica exits"});
    end->status = exit_failure;
    end->is_due.release();
  };
  loop.on_termination([end] { end->is_due.release(); });
  return end;
}

runtime_options watching_options(std::shared_ptr<cluster> api, const config::settings& given,
                                 const std::string& home) {
  return {.api = std::move(api),
          .wall_clock = std::chrono::system_clock::now,
          .seed = random_bits(),
          .namespaces = watched_namespaces(given, home),
          .watch_timeout = std::chrono::floor<std::chrono::seconds>(given.watch_timeout)};
}

std::string replica_name(const config::settings& given) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return first_of({given.replica_name, process_environment("POD_NAME"), host.data()});
}

std::size_t threads_for(const config::settings& given) {
  return given.threads > 0 ? static_cast<std::size_t>(given.threads) : usable_cores();
}

std::uint64_t random_bits() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>{}(source);
}

} // namespace troupe::cli
