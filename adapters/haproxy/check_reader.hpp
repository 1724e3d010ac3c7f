#pragma once

#include "messages/proxy/state.hpp"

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

  void follow(sections_by_port sections);

  /// What the worker does not answer for is left out.
  checks_by_port checks_of(const std::set<object_key>& services);

  /// The keys that the stick table `unmarked` has had of late.
  std::set<int> unmarked_ports();

  /// A new worker's table is empty, so this belongs before each reload.
  void collect_unmarked_ports();

private:
  /// Service ports, by their sections' names.
  using port_map = std::map<std::string, service_port>;

  checks_by_port read(const port_map& ports);
  void add_server(checks_by_port& found, const std::vector<std::string>& row,
                  const port_map& ports) const;

  std::filesystem::path socket_path_;
  std::mutex mutex_;
  sections_by_port sections_;
  checks_by_port latest_;
  std::map<int, instant> unmarked_until_;
};

} // namespace troupe::haproxy
