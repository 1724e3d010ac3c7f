#pragma once

#include "messages/proxy/state.hpp"

#include <filesystem>
#include <mutex>

namespace troupe::haproxy {

/// By a backend section's name, the port that it now sends to, if any.
using section_changes = std::map<std::string, std::optional<service_port>>;

/// Asks the worker what its health checks say. It asks only about the ports whose results may have
/// changed, since it could take a question for each of thousands. A new worker starts every check
/// again, so a pod keeps its earlier result until then. Any thread may call it.
class check_reader {
public:
  explicit check_reader(std::filesystem::path socket_path) : socket_path_(std::move(socket_path)) {}

  /// These three never wait for the worker. The first is for a new one, with all its sections.
  void start_again(const section_changes& sections);
  void follow(const section_changes& changes);
  /// Takes each line that HAProxy prints, and so learns when a server goes up or down.
  void notice(const std::string& line);

  /// What the worker does not answer for is left out.
  checks_by_port checks_of(const std::set<object_key>& services);

  /// The keys that the stick table `unmarked` has had of late.
  std::set<int> unmarked_ports();

  /// A new worker's table is empty, so this belongs before each reload.
  void collect_unmarked_ports();

private:
  /// Service ports, by their sections' names.
  using port_map = std::map<std::string, service_port>;

  struct watched_port {
    std::set<std::string> sections;
    check_results latest;
    /// The worker has listed some server of it.
    bool has_servers = false;
  };

  void change(const section_changes& changes);
  port_map take_doubtful(const std::set<object_key>& services);
  void store(const port_map& asked, const std::vector<std::string>& rows, bool is_whole);

  std::filesystem::path socket_path_;
  /// It is held while the worker is asked, and before `mutex_`.
  std::mutex asking_;
  std::map<int, instant> unmarked_until_;

  std::mutex mutex_;
  port_map ports_by_section_;
  std::map<service_port, watched_port> ports_;
  std::set<service_port> doubtful_;
};

} // namespace troupe::haproxy
