#pragma once

#include "messages/base/log.hpp"
#include "messages/base/time.hpp"

#include <memory>

namespace troupe {

/// One line, whatever the entry holds.
std::string format_as_text(const log_entry& entry, wall_time when);
std::string format_as_json(const log_entry& entry, wall_time when);

/// Writes to stderr.
std::shared_ptr<logger> make_logger(log_level least, bool as_json);

} // namespace troupe
