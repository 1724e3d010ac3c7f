#include "adapters/system/system.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <array>
#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <poll.h>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace troupe {
namespace {

constexpr std::size_t most_output = 1U << 20U;

failure system_failure(const std::string& what, int number) {
  return {fault::rejected, what + ": " + std::generic_category().message(number)};
}

std::vector<char*> as_argv(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (const std::string inherited{*entry};
        !variables.contains(inherited.substr(0, inherited.find('='))))
      entries.push_back(inherited);
  for (const auto& [name, value] : variables)
    entries.push_back(std::string{name}.append("=").append(value));
  return entries;
}

result<pid_t> spawn(command program, int output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  auto variables = environment_with(program.variables);
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.words.front().c_str(), &files, nullptr,
                                 as_argv(program.words).data(), as_argv(variables).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    return system_failure("cannot run " + program.words.front(), error);
  return child;
}

failure too_slow() {
  return {fault::timed_out, "it did not finish in time"};
}

result<std::string> read_to_end(int input, instant deadline) {
  std::string output;
  std::array<char, 4096> chunk{};
  while (output.size() <= most_output) {
    pollfd readable{input, POLLIN, 0};
    const auto left = std::max<duration>(deadline - std::chrono::steady_clock::now(), 0s);
    if (TEMP_FAILURE_RETRY(poll(&readable, 1, static_cast<int>(left / 1ms))) <= 0)
      return too_slow();
    const auto size = TEMP_FAILURE_RETRY(read(input, chunk.data(), chunk.size()));
    if (size <= 0)
      return output;
    output.append(chunk.data(), static_cast<std::size_t>(size));
  }
  return failure{fault::rejected, "it printed more than 1 MiB"};
}

/// A program can close its output and run on. The child is left for the caller to reap.
bool ends_by(pid_t child, instant deadline) {
  for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(1ms)) {
    siginfo_t ended{};
    if (waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOHANG | WNOWAIT) != 0
        || ended.si_pid != 0)
      return true;
  }
  return false;
}

} // namespace

std::string process_environment(const std::string& name) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing in this program sets a variable.
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::vector<std::string> process_variable_names() {
  auto entries = environment_with({});
  for (auto& entry : entries)
    entry = entry.substr(0, entry.find('='));
  return entries;
}

result<std::string> read_file(const std::filesystem::path& path) {
  // A stream opens a folder, and then reads it as empty.
  if (std::error_code unknown; std::filesystem::is_directory(path, unknown))
    return system_failure("cannot read " + path.string(), EISDIR);
  const std::ifstream file{path, std::ios::binary};
  if (!file)
    return system_failure("cannot read " + path.string(), errno);
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

result<std::string> read_text(const std::filesystem::path& path) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  auto content = read_file(path);
  if (content && content->starts_with(byte_order_mark))
    content->erase(0, byte_order_mark.size());
  return content;
}

std::string trimmed(std::string_view text) {
  return boost::trim_copy(std::string{text});
}

std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, boost::is_any_of(separators));
  for (auto& piece : pieces)
    boost::trim(piece);
  std::erase(pieces, "");
  return pieces;
}

result<std::string> run_program(const command& program, duration timeout) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return system_failure("cannot make a pipe", errno);
  const auto child = spawn(program, ends[1]);
  close(ends[1]);
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  auto output = child ? read_to_end(ends[0], deadline) : child.error();
  close(ends[0]);
  if (!child)
    return output;

  if (output && !ends_by(*child, deadline))
    output = too_slow();
  if (!output)
    kill(*child, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(*child, &status, 0));
  if (!output)
    return failure{output.error().kind, program.words.front() + ": " + output.error().message};
  if (!WIFEXITED(status) || WEXITSTATUS(status) != 0)
    return failure{fault::rejected,
                   program.words.front() + " failed; its own message is on stderr"};
  return output;
}

} // namespace troupe
