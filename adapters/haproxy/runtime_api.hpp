#pragma once

#include "messages/base/result.hpp"
#include "messages/base/time.hpp"

#include <filesystem>

namespace troupe::haproxy {

/// Sends one line of commands to a worker's or the master's socket, and blocks for the whole
/// answer, which it trims. A command that HAProxy refuses is no failure here: the answer says so.
result<std::string> ask(const std::filesystem::path& socket_path, const std::string& commands);

/// A command and its payload must fit in one of HAProxy's buffers.
inline constexpr std::size_t largest_payload = 60'000;

/// How long a request may go on using what was there when it came. The router takes a fraction of a
/// second at most, and a request that finds a record gone gets 500.
inline constexpr duration removal_delay = 5s;

/// Gives one worker its orders.
class runtime_api {
public:
  explicit runtime_api(std::filesystem::path socket_path) : socket_path_(std::move(socket_path)) {}

  /// It fails with `rejected` unless the answer ends with `success`, or is empty as that is. The
  /// payload is whole lines, none of them empty, and no failure quotes it.
  result<done> order(const std::string& command, std::string_view success = "",
                     std::string_view payload = "") const;

  result<std::string> ask(const std::string& commands) const {
    return haproxy::ask(socket_path_, commands);
  }

private:
  std::filesystem::path socket_path_;
};

} // namespace troupe::haproxy
