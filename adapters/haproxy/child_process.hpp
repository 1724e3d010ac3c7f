#pragma once

#include "messages/base/result.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <sys/types.h>
#include <thread>
#include <vector>

namespace troupe::haproxy {

/// A program that outlives neither this object nor the thread that started it. It has a process
/// group of its own, so that a terminal's Ctrl-C leaves it for us to drain.
class child_process {
public:
  /// Gets each line of its stdout and stderr, on another thread.
  using line_handler = std::function<void(const std::string& line)>;

  /// The first word is the program, found on PATH. Each variable is `NAME=VALUE`, and goes before
  /// those of this process.
  static result<std::unique_ptr<child_process>> start(std::vector<std::string> words,
                                                      line_handler on_line,
                                                      std::vector<std::string> variables = {});

  child_process(pid_t id, int output, line_handler on_line);
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;
  /// Kills the whole group, and returns once all its lines have been handled.
  ~child_process();

  pid_t id() const { return id_; }

  /// The exit status, once the process has ended. It is not 0 if a signal ended it.
  std::optional<int> exit_status() const;

private:
  pid_t id_;
  std::jthread reader_;
};

} // namespace troupe::haproxy
