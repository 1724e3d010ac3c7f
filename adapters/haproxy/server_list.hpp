#pragma once

#include "adapters/haproxy/backends.hpp"

#include <filesystem>

namespace troupe::haproxy {

/// The servers that one worker has, which it keeps equal to the endpoints through the runtime API.
class server_list {
public:
  /// For a worker that has just started with these.
  server_list(std::filesystem::path socket_path, const std::vector<backend>& backends,
              const proxy_plan& plan);

  /// Returns how many servers came or went. After a failure the list of servers no longer knows the
  /// worker.
  result<int> follow(const proxy_plan& plan);

  /// Deletes the servers that have gone, and whose last requests have ended.
  void sweep();

private:
  struct members {
    backend section;
    /// What `serving` was made from.
    shared<service_report> service;
    string_map serving;
    /// Disabled, but not yet deleted.
    std::set<std::string> retired;
  };

  result<int> follow(members& current, string_map wanted);
  result<done> admit(members& current, const std::string& name, const std::string& definition);
  result<done> command(const std::string& line, std::string_view expected_answer = "") const;

  std::filesystem::path socket_path_;
  std::vector<members> sections_;
};

} // namespace troupe::haproxy
