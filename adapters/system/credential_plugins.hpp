#pragma once

// For programs and services that hand out credentials.

#include "adapters/system/system.hpp"
#include "messages/coroutines/reply.hpp"

namespace troupe {

/// `run_program` on a thread of its own, with a minute to finish.
reply<std::string> run_off_the_loop(const command& program);

/// At most a day. A time that cannot be read counts as never, which is `duration::max()`.
duration time_until(const std::string& rfc3339);

} // namespace troupe
