#pragma once

#include "messages/proxy/state.hpp"

#include <atomic>
#include <filesystem>
#include <mutex>

namespace troupe::haproxy {

/// The names of the backend sections that send to each port.
using sections_by_port = std::multimap<service_port, std::string>;

/// Asks the worker what its health checks say. A new worker starts every check again, so a pod
/// keeps its earlier result until then. Any thread may call it, and a call may block.
class check_reader {
public:
  explicit check_reader(std::filesystem::path socket_path) : socket_path_(std::move(socket_path)) {}

  void worker_started(sections_by_port sections);

  /// What the worker does not answer for is left out.
  checks_by_port checks_of(const std::set<object_key>& services);

  /// The keys that the stick table `unmarked` has had of late.
  std::set<int> unmarked_ports();

  /// A new worker's table is empty, so this belongs before each reload.
  void collect_unmarked_ports();

  /// Reads every result, if reloads may have kept some check from ending for too long.
  void catch_up();

  /// Whether some checks are overdue, so that the worker should not be replaced yet. It does not
  /// block.
  bool has_overdue_checks() const { return has_overdue_checks_; }

private:
  /// Service ports, by their sections' names.
  using port_map = std::map<std::string, service_port>;

  struct reading {
    checks_by_port checks;
    bool has_unchecked_server = false;
  };

  reading read(const port_map& ports);
  void add_server(reading& found, const std::vector<std::string>& row, const port_map& ports) const;

  std::filesystem::path socket_path_;
  std::mutex mutex_;
  sections_by_port sections_;
  checks_by_port latest_;
  std::map<int, instant> unmarked_until_;
  instant worker_start_;
  /// The first reload since every check was last seen to have ended.
  std::optional<instant> first_restart_;
  std::atomic<bool> has_overdue_checks_ = false;
};

} // namespace troupe::haproxy
