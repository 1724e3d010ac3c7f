#include "adapters/haproxy/child_process.hpp"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace troupe::haproxy {
namespace {

/// Runs between fork and exec, where nothing may allocate or lock. `posix_spawn` would do all of it
/// but ask for the signal at the parent's death.
[[noreturn]] void become(char* const* words, char* const* environment, int output, pid_t parent) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  if (getppid() == parent)
    execvpe(words[0], words, environment);
  constexpr std::string_view message = "[ALERT] the program is not on PATH, or cannot be run\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(127);
}

void read_lines(int input, const child_process::line_handler& on_line) {
  std::string line;
  std::array<char, 4096> chunk{};
  ssize_t size = 0;
  while ((size = TEMP_FAILURE_RETRY(read(input, chunk.data(), chunk.size()))) > 0)
    for (const char c : std::string_view{chunk.data(), static_cast<std::size_t>(size)})
      if (c == '\n')
        on_line(std::exchange(line, ""));
      else
        line += c;
  close(input);
}

/// The list ends with a null.
std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t index = 0; index < texts.size(); ++index)
    pointers[index] = texts[index].data();
  return pointers;
}

failure start_failure(int number) {
  return {fault::unavailable, "cannot start a process: " + std::generic_category().message(number)};
}

} // namespace

result<std::unique_ptr<child_process>> child_process::start(std::vector<std::string> words,
                                                            line_handler on_line,
                                                            std::vector<std::string> variables) {
  const auto pointers = pointers_to(words);
  for (auto* const* each = environ; *each != nullptr; ++each)
    variables.emplace_back(*each);
  const auto environment = pointers_to(variables);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return start_failure(errno);

  const pid_t parent = getpid();
  const pid_t id = fork();
  if (id == 0)
    become(pointers.data(), environment.data(), ends[1], parent);
  const int error = errno;
  close(ends[1]);
  if (id < 0) {
    close(ends[0]);
    return start_failure(error);
  }
  // The child does the same, but may not have run yet when the group is to be killed.
  setpgid(id, id);
  return std::make_unique<child_process>(id, ends[0], std::move(on_line));
}

child_process::child_process(pid_t id, int output, line_handler on_line)
    : id_(id), reader_(read_lines, output, std::move(on_line)) {}

child_process::~child_process() {
  // It is reaped only here, so that its id cannot have passed to another process.
  kill(-id_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

std::optional<int> child_process::exit_status() const {
  siginfo_t ended{};
  if (waitid(P_PID, static_cast<id_t>(id_), &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
    return -1;
  return ended.si_pid == 0 ? std::nullopt : std::optional{ended.si_status};
}

} // namespace troupe::haproxy
