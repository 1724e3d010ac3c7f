#include "adapters/haproxy/master.hpp"

#include "adapters/haproxy/frontends.hpp"
#include "adapters/haproxy/runtime_api.hpp"
#include "adapters/system/system.hpp"
#include "adapters/system/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <regex>
#include <sstream>
#include <unistd.h>

namespace troupe::haproxy {
namespace {

constexpr duration longest_start = 60s;
constexpr std::size_t longest_error_output = 1000;

// HAProxy's cache for each thread holds only a few buffers of our size, so it frees them and all
// its small objects again and again. Without these, glibc would return that memory to the kernel
// each time, and fault it in again for the next request.
constexpr std::string_view allocator_settings =
    "GLIBC_TUNABLES=glibc.malloc.trim_threshold=8388608:glibc.malloc.top_pad=2097152"
    ":glibc.malloc.tcache_count=512";

bool is_alert(const std::string& line) {
  return line.starts_with("[ALERT]");
}

/// Without the process's id and the line's number, which would differ from one pod to the next.
std::string cause_in(const std::string& alert) {
  static const std::regex place{
      R"(^\[ALERT\] *(\(\d+\) : (config : )?)?((parsing )?\[.*?:\d+\] ?: )?('server .*?' : )?)"};
  return std::regex_replace(alert.substr(0, longest_error_output), place, "");
}

/// Each reload and each change of endpoints prints several lines, even alerts, that are no news.
log_level level_of(const std::string& line) {
  const auto has = [&line](const char* text) { return line.find(text) != std::string::npos; };
  // Each server has a twin in a second section.
  if (has(".unshared/") && has(", reason"))
    return log_level::debug;
  if (has(" is DOWN, reason")
      || (is_alert(line) && !has("has no server available") && !has("cut on purpose")))
    return log_level::warning;
  return has(" is UP, reason") ? log_level::info : log_level::debug;
}

} // namespace

master::master(const engine_options& options, child_process::line_handler on_line,
               std::stop_token stop)
    : options_(options),
      on_line_(std::move(on_line)),
      stop_(std::move(stop)),
      folder_(options.work_dir / config_folder),
      socket_path_(options.work_dir / "master.sock") {}

result<done> master::serve(const string_map& files) {
  if (auto written = write(files); !written)
    return written;
  return process_ ? reload() : start();
}

bool master::has_died() const {
  return process_ && process_->exit_status();
}

// HAProxy reads these only when it is told to, so they can be replaced in place.
result<done> master::write(const string_map& files) const {
  std::error_code error;
  std::filesystem::remove_all(folder_, error);
  if (std::filesystem::create_directories(folder_, error))
    std::filesystem::permissions(folder_, std::filesystem::perms::owner_all, error);
  if (error)
    return failure{fault::unavailable, "cannot make " + folder_.string() + ": " + error.message()};
  for (const auto& [name, content] : files) {
    std::ofstream file{folder_ / name, std::ios::binary};
    if (!(file << content).flush())
      return failure{fault::unavailable, "cannot write " + (folder_ / name).string()};
  }
  return done{};
}

result<done> master::check(const string_map& files) const {
  if (auto written = write(files); !written)
    return written;
  std::string error_output;
  auto checker = child_process::start({options_.program, "-c", "-C", folder_, "-f", main_file},
                                      [&error_output](const std::string& line) {
                                        if (error_output.empty() && is_alert(line))
                                          error_output = printable(cause_in(line));
                                      });
  if (!checker)
    return checker.error();
  if (!wait_until([&] { return (*checker)->exit_status().has_value(); }, longest_start, 2ms))
    return failure{fault::timed_out, "HAProxy took too long to check its configuration"};
  const bool is_valid = (*checker)->exit_status() == 0;
  (*checker).reset();
  if (!is_valid)
    return failure{fault::rejected, error_output};
  return done{};
}

// HAProxy runs in the folder, since `default-path` does not apply to a server's certificate.
result<done> master::start() {
  auto started = child_process::start(
      {options_.program, "-W", "-db", "-S", socket_path_.string() + ",mode,600", "-C", folder_,
       "-f", main_file},
      [log = options_.log, on_line = on_line_](const std::string& line) {
        on_line(line);
        if (log)
          log->write({.level = level_of(line), .actor = "HAProxy", .message = printable(line)});
      },
      {std::string{allocator_settings}});
  if (!started)
    return started.error();
  process_ = std::move(*started);
  auto serving = await_worker(-1);
  if (!serving)
    process_.reset();
  return serving;
}

result<done> master::reload() {
  // A master that is not answering would miss the signal.
  const auto before = list_processes();
  if (!before)
    return failure{fault::unavailable, "HAProxy's master does not answer"};
  kill(process_->id(), SIGUSR2);
  return await_worker(before->reloads);
}

result<done> master::await_worker(int reloads) const {
  std::optional<process_list> now;
  const auto is_over = [&] {
    now = list_processes();
    return has_died() || (now && now->reloads > reloads && ask_worker(now->worker, "show version"));
  };
  if (!wait_until(is_over, longest_start, 5ms))
    return failure{fault::timed_out, "HAProxy took too long to start a worker"};
  if (has_died() || now->failed_reloads > 0)
    return failure{fault::unavailable, "HAProxy could not start a worker; the log says why"};
  return done{};
}

// A line of `show proc` is a process's id, its type and its reloads. The master's goes on with
// `[failed: N]`, which counts since the last success.
std::optional<master::process_list> master::list_processes() const {
  const auto listing = ask(socket_path_, "show proc");
  if (!listing)
    return std::nullopt;
  process_list found;
  bool are_old = false;
  for (const auto& line : split(*listing, "\n")) {
    are_old = are_old || line == "# old workers";
    std::istringstream fields{line};
    pid_t id = 0;
    std::string type;
    int reloads = 0;
    if (!(fields >> id >> type >> reloads))
      continue;
    if (type == "master") {
      found.reloads = reloads;
      fields >> type >> found.failed_reloads;
    } else if (are_old) {
      found.old_workers.push_back(id);
    } else {
      found.worker = id;
    }
  }
  return found.worker == 0 ? std::nullopt : std::optional{found};
}

result<std::string> master::ask_worker(pid_t worker, const std::string& command) const {
  return ask(socket_path_, fmt::format("@!{} {}", worker, command));
}

bool master::has_requests(pid_t worker) const {
  const auto streams = ask_worker(worker, "show sess");
  return streams && streams->find(" fe=" + traffic_frontend) != std::string::npos;
}

std::optional<std::vector<pid_t>> master::old_workers() const {
  const auto now = list_processes();
  return now ? std::optional{now->old_workers} : std::nullopt;
}

void master::drain(duration patience) {
  const auto now = process_ ? list_processes() : std::nullopt;
  if (!now)
    return;
  auto workers = now->old_workers;
  workers.push_back(now->worker);
  for (const pid_t worker : workers)
    std::ignore = ask(socket_path_, fmt::format("experimental-mode on; @!{} set var {} bool(1)",
                                                worker, draining_variable));
  // The master is left running, to say what the workers have in hand.
  kill(now->worker, SIGUSR1);

  // Idle connections keep a worker alive, so its end cannot be waited for. The second quiet look
  // leaves time for the last bytes of a response to go out.
  int quiet_looks = 0;
  const auto is_over = [&] {
    const bool is_busy = std::ranges::any_of(workers, [this](pid_t w) { return has_requests(w); });
    quiet_looks = is_busy ? 0 : quiet_looks + 1;
    return quiet_looks == 2;
  };
  wait_until(is_over, patience, 100ms);
}

bool master::wait_until(const std::function<bool()>& is_over, duration patience,
                        duration pause) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!is_over()) {
    if (stop_.stop_requested() || std::chrono::steady_clock::now() >= deadline)
      return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

std::size_t bytes_held_by(pid_t process) {
  std::size_t pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream{fmt::format("/proc/{}/statm", process)} >> pages >> resident_pages;
  std::size_t sockets = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator each{fmt::format("/proc/{}/fd", process), error}, end;
       each != end; each.increment(error))
    ++sockets;
  return (resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE)))
         + (sockets * socket_buffer_size);
}

} // namespace troupe::haproxy
