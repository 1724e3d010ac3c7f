#include "adapters/haproxy/check_reader.hpp"

#include "adapters/haproxy/runtime_api.hpp"
#include "adapters/system/system.hpp"
#include "messages/base/numbers.hpp"

#include <charconv>

namespace troupe::haproxy {
namespace {

/// Well within HAProxy's buffer.
constexpr std::size_t longest_line = 8'000;

constexpr duration unmarked_memory = 10min;

/// The columns of `show servers state`.
enum column : std::uint8_t {
  section_name = 1,
  address = 4,
  operational_state = 5,
  administrative_state = 6,
  check_result = 11,
  port_number = 18
};

std::vector<std::string> questions_about(const std::map<std::string, service_port>& ports) {
  std::vector<std::string> lines;
  for (const auto& [name, port] : ports) {
    if (lines.empty() || lines.back().size() > longest_line)
      lines.emplace_back();
    lines.back() += (lines.back().empty() ? "show servers state " : ";show servers state ") + name;
  }
  return lines;
}

} // namespace

void check_reader::follow(sections_by_port sections) {
  const std::scoped_lock lock{mutex_};
  sections_ = std::move(sections);
  std::erase_if(latest_, [&](const auto& each) { return !sections_.contains(each.first); });
}

checks_by_port check_reader::checks_of(const std::set<object_key>& services) {
  const std::scoped_lock lock{mutex_};
  port_map ports;
  for (const auto& [port, name] : sections_)
    if (services.contains(port.service))
      ports[name] = port;
  return read(ports);
}

std::set<int> check_reader::unmarked_ports() {
  collect_unmarked_ports();
  const std::scoped_lock lock{mutex_};
  std::set<int> ports;
  for (const auto& [port, until] : unmarked_until_)
    ports.insert(port);
  return ports;
}

void check_reader::collect_unmarked_ports() {
  constexpr std::string_view key = "key=";
  const std::scoped_lock lock{mutex_};
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(unmarked_until_, [&](const auto& each) { return each.second <= now; });
  if (const auto answer = ask(socket_path_, "show table unmarked;clear table unmarked"))
    for (const auto& each : split(*answer, " "))
      if (each.starts_with(key))
        unmarked_until_[parse_number<int>(each.substr(key.size())).value_or(0)] =
            now + unmarked_memory;
}

checks_by_port check_reader::read(const port_map& ports) {
  checks_by_port found;
  for (const auto& line : questions_about(ports))
    if (const auto answer = ask(socket_path_, line))
      for (const auto& row : split(*answer, "\n"))
        add_server(found, split(row, " "), ports);
  for (auto& [port, results] : found) {
    std::erase_if(results.passing, [&failing = results.failing](const auto& each) {
      return failing.contains(each);
    });
    latest_[port] = results;
  }
  return found;
}

void check_reader::add_server(checks_by_port& found, const std::vector<std::string>& row,
                              const port_map& ports) const {
  if (row.size() <= port_number || !ports.contains(row[section_name])
      || row[administrative_state] != "0")
    return;
  oci::backend server{row[address]};
  const std::string_view port = row[port_number];
  std::from_chars(port.begin(), port.end(), server.port);
  auto& results = found[ports.at(row[section_name])];
  // A server is up from the start, and its result is 0 until its first check has ended.
  const auto& before = find_or_empty(latest_, ports.at(row[section_name]));
  const bool is_checked = row[check_result] != "0";
  if (row[operational_state] == "0" || (!is_checked && before.failing.contains(server)))
    results.failing.insert(server);
  else if (is_checked || before.passing.contains(server))
    results.passing.insert(server);
}

} // namespace troupe::haproxy
