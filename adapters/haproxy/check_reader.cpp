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

struct port_reading {
  check_results results;
  bool has_unchecked = false;

  void add(const std::vector<std::string>& row, const check_results& before) {
    oci::backend server{row[address]};
    const std::string_view port = row[port_number];
    std::from_chars(port.begin(), port.end(), server.port);
    // A server is up from the start, and its result is 0 until its first check has ended.
    const bool is_checked = row[check_result] != "0";
    has_unchecked = has_unchecked || !is_checked;
    if (row[operational_state] == "0" || (!is_checked && before.failing.contains(server))) {
      results.failing.insert(server);
      results.passing.edit().erase(server);
    } else if ((is_checked || before.passing->contains(server))
               && !results.failing.contains(server)) {
      results.passing.edit().insert(server);
    }
  }
};

} // namespace

void check_reader::start_again(const section_changes& sections) {
  const std::scoped_lock lock{mutex_};
  auto changes = sections;
  for (const auto& name : ports_by_section_ | std::views::keys)
    changes.try_emplace(name);
  change(changes);
}

void check_reader::follow(const section_changes& changes) {
  const std::scoped_lock lock{mutex_};
  change(changes);
}

void check_reader::change(const section_changes& changes) {
  std::set<service_port> touched;
  for (const auto& [name, port] : changes) {
    if (const auto earlier = ports_by_section_.extract(name)) {
      ports_[earlier.mapped()].sections.erase(name);
      touched.insert(earlier.mapped());
    }
    if (port) {
      ports_by_section_[name] = *port;
      ports_[*port].sections.insert(name);
      touched.insert(*port);
    }
  }
  for (const auto& port : touched) {
    doubtful_.insert(port);
    if (ports_[port].sections.empty()) {
      ports_.erase(port);
      doubtful_.erase(port);
    }
  }
}

// Such a line has `Server SECTION/NAME`.
void check_reader::notice(const std::string& line) {
  constexpr std::string_view subject = "Server ";
  const auto found = line.find(subject);
  if (found == std::string::npos)
    return;
  const auto start = found + subject.size();
  const std::scoped_lock lock{mutex_};
  if (const auto* const port =
          find_or_null(ports_by_section_, line.substr(start, line.find('/', start) - start)))
    doubtful_.insert(*port);
}

checks_by_port check_reader::checks_of(const std::set<object_key>& services) {
  const std::scoped_lock asking{asking_};
  const auto asked = take_doubtful(services);
  std::vector<std::string> rows;
  bool is_whole = true;
  for (const auto& line : questions_about(asked)) {
    const auto answer = ask(socket_path_, line);
    is_whole = is_whole && answer;
    append(rows, split(answer ? *answer : "", "\n"));
  }
  const std::scoped_lock lock{mutex_};
  store(asked, rows, is_whole);
  checks_by_port found;
  for (const auto& service : services)
    for (auto each = ports_.lower_bound({service, std::numeric_limits<int>::min()});
         each != ports_.end() && each->first.service == service; ++each)
      if (each->second.has_servers)
        found.emplace_hint(found.end(), each->first, each->second.latest);
  return found;
}

check_reader::port_map check_reader::take_doubtful(const std::set<object_key>& services) {
  const std::scoped_lock lock{mutex_};
  port_map taken;
  std::erase_if(doubtful_, [&](const service_port& port) {
    if (!services.contains(port.service))
      return false;
    for (const auto& name : ports_.at(port).sections)
      taken[name] = port;
    return true;
  });
  return taken;
}

// HAProxy prints nothing when a server passes its first check, so that is asked about again.
void check_reader::store(const port_map& asked, const std::vector<std::string>& rows,
                         bool is_whole) {
  std::map<service_port, port_reading> readings;
  for (const auto& line : rows)
    if (const auto row = split(line, " "); row.size() > port_number)
      if (const auto* const port = find_or_null(asked, row[section_name]);
          port != nullptr && row[administrative_state] == "0")
        readings[*port].add(row, find_or_empty(ports_, *port).latest);
  for (const auto& port : asked | std::views::values) {
    const auto watched = ports_.find(port);
    if (watched == ports_.end())
      continue;
    const auto* const reading = find_or_null(readings, port);
    watched->second.has_servers = reading != nullptr;
    if (reading != nullptr)
      watched->second.latest = reading->results;
    if (!is_whole || (reading != nullptr && reading->has_unchecked))
      doubtful_.insert(port);
  }
}

std::set<int> check_reader::unmarked_ports() {
  collect_unmarked_ports();
  const std::scoped_lock lock{asking_};
  std::set<int> ports;
  for (const auto& [port, until] : unmarked_until_)
    ports.insert(port);
  return ports;
}

void check_reader::collect_unmarked_ports() {
  constexpr std::string_view key = "key=";
  const std::scoped_lock lock{asking_};
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(unmarked_until_, [&](const auto& each) { return each.second <= now; });
  if (const auto answer = ask(socket_path_, "show table unmarked;clear table unmarked"))
    for (const auto& each : split(*answer, " "))
      if (each.starts_with(key))
        unmarked_until_[parse_number<int>(each.substr(key.size())).value_or(0)] =
            now + unmarked_memory;
}

} // namespace troupe::haproxy
