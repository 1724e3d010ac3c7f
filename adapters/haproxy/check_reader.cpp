#include "adapters/haproxy/check_reader.hpp"

#include "adapters/haproxy/runtime_api.hpp"
#include "adapters/system/system.hpp"

#include <charconv>

namespace troupe::haproxy {
namespace {

/// Well within HAProxy's buffer.
constexpr std::size_t longest_line = 8'000;

/// Of `show servers state`.
enum column : std::uint8_t {
  section_name = 1,
  address = 4,
  operational_state = 5,
  administrative_state = 6,
  check_result = 11,
  port_number = 18
};

void add_server(checks_by_port& checks, const std::vector<std::string>& row,
                const std::map<std::string, service_port>& ports, const checks_by_port& earlier) {
  if (row.size() <= port_number || !ports.contains(row[section_name])
      || row[administrative_state] != "0")
    return;
  oci::backend server{row[address]};
  const std::string_view port = row[port_number];
  std::from_chars(port.begin(), port.end(), server.port);
  auto& results = checks[ports.at(row[section_name])];
  // A server is up from the start, and its result is 0 until its first check has ended.
  const auto before = earlier.find(ports.at(row[section_name]));
  const bool is_checked = row[check_result] != "0";
  if (row[operational_state] == "0"
      || (!is_checked && before != earlier.end() && before->second.failing.contains(server)))
    results.failing.insert(server);
  else if (is_checked || (before != earlier.end() && before->second.passing.contains(server)))
    results.passing.insert(server);
}

} // namespace

checks_by_port read_checks(const std::filesystem::path& socket_path,
                           const sections_by_port& sections, const std::set<object_key>& services,
                           const checks_by_port& earlier) {
  std::map<std::string, service_port> ports;
  std::vector<std::string> lines{""};
  for (const auto& [port, name] : sections) {
    if (!services.contains(port.service))
      continue;
    ports[name] = port;
    if (lines.back().size() > longest_line)
      lines.emplace_back();
    lines.back() += (lines.back().empty() ? "show servers state " : ";show servers state ") + name;
  }
  checks_by_port checks;
  for (const auto& line : lines)
    if (const auto answer = line.empty() ? std::string{} : ask(socket_path, line))
      for (const auto& row : split(*answer, "\n"))
        add_server(checks, split(row, " "), ports, earlier);
  for (auto& [port, results] : checks)
    std::erase_if(results.passing, [&failing = results.failing](const auto& each) {
      return failing.contains(each);
    });
  return checks;
}

} // namespace troupe::haproxy
