#pragma once

#include "adapters/haproxy/child_process.hpp"
#include "adapters/haproxy/engine_options.hpp"
#include "messages/base/time.hpp"

namespace troupe::haproxy {

/// HAProxy's processes: a master, the worker that serves, and old workers that finish their
/// requests. Every call blocks, and all must come from one thread, with which the processes end.
class master {
public:
  /// `on_line` gets what HAProxy prints, on another thread. A request to stop cuts any wait short.
  master(const engine_options& options, child_process::line_handler on_line, std::stop_token stop);

  /// Fails with `rejected`, and HAProxy's own words, if it would not start with these files.
  result<done> check(const string_map& files) const;

  /// Returns once a new worker serves the files. If it fails, the worker that served before still
  /// does.
  result<done> serve(const string_map& files);

  bool has_died() const;

  /// Each ends by itself, with its last connection. There is no list while the master is busy.
  std::optional<std::vector<pid_t>> old_workers() const;

  /// Stops the worker, and waits for the requests in hand.
  void drain(duration patience);

private:
  struct process_list {
    int reloads = 0;
    int failed_reloads = 0;
    pid_t worker = 0;
    std::vector<pid_t> old_workers;
  };

  result<done> write(const string_map& files) const;
  result<done> start();
  result<done> reload();
  /// Waits until the master has got through more than `reloads`, and its worker answers.
  result<done> await_worker(int reloads) const;
  /// HAProxy's processes, or nothing while the master is starting or reloading.
  std::optional<process_list> list_processes() const;
  result<std::string> ask_worker(pid_t worker, const std::string& command) const;
  bool has_requests(pid_t worker) const;
  bool wait_until(const std::function<bool()>& is_over, duration patience, duration pause) const;

  const engine_options& options_;
  child_process::line_handler on_line_;
  std::stop_token stop_;
  std::filesystem::path folder_;
  std::filesystem::path socket_path_;
  std::unique_ptr<child_process> process_;
};

/// What a worker has resident, and what its sockets would queue if they stalled. It is 0 if the
/// process has ended.
std::size_t bytes_held_by(pid_t process);

} // namespace troupe::haproxy
