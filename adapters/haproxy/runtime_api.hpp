#pragma once

#include "messages/base/result.hpp"

#include <filesystem>

namespace troupe::haproxy {

/// Sends one line of commands to a worker's or the master's socket, and blocks for the whole
/// answer, which it trims. A command that HAProxy refuses is no failure here: the answer says so.
result<std::string> ask(const std::filesystem::path& socket_path, const std::string& commands);

} // namespace troupe::haproxy
