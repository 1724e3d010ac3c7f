#pragma once

// What the two long-running commands set up alike.

#include "actors/runtime/options.hpp"
#include "adapters/http/event_loop.hpp"
#include "config/settings.hpp"

#include <semaphore>

namespace troupe::cli {

/// What the main thread waits for.
struct shutdown_signal {
  std::counting_semaphore<> is_due{0};
  std::atomic<int> status = 0;
};

/// The signal comes due at SIGTERM or SIGINT, or when something dies that nothing restarts. This
/// sets `options.on_fatal`.
std::shared_ptr<shutdown_signal> await_shutdown(runtime_options& options, http::event_loop& loop);

/// Runtime options with no election, no log and no actors yet. `home` is Troupe's own namespace.
runtime_options watching_options(std::shared_ptr<cluster> api, const config::settings& given,
                                 const std::string& home);

std::size_t threads_for(const config::settings& given);

/// The name of its pod, unless a setting gives another.
std::string replica_name(const config::settings& given);

std::uint64_t random_bits();

} // namespace troupe::cli
