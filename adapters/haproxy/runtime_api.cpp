#include "adapters/haproxy/runtime_api.hpp"

#include "adapters/system/system.hpp"
#include "adapters/system/text.hpp"

#include <array>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace troupe::haproxy {
namespace {

failure socket_failure() {
  return {fault::unavailable,
          "cannot reach HAProxy's runtime API: " + std::generic_category().message(errno)};
}

result<std::string> converse(int link, const std::string& path, const std::string& line) {
  const timeval patience{.tv_sec = 5};
  setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(link, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  if (TEMP_FAILURE_RETRY(connect(link, reinterpret_cast<sockaddr*>(&address), sizeof address)) != 0
      || TEMP_FAILURE_RETRY(send(link, line.data(), line.size(), MSG_NOSIGNAL)) != std::ssize(line))
    return socket_failure();
  // The master waits for more commands until it sees the end.
  shutdown(link, SHUT_WR);

  std::string answer;
  std::array<char, 4096> chunk{};
  while (const auto size = TEMP_FAILURE_RETRY(read(link, chunk.data(), chunk.size()))) {
    if (size < 0)
      return socket_failure();
    answer.append(chunk.data(), static_cast<std::size_t>(size));
  }
  return trimmed(answer);
}

} // namespace

result<std::string> ask(const std::filesystem::path& socket_path, const std::string& commands) {
  const int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (link < 0)
    return socket_failure();
  auto answer = converse(link, socket_path.string(), commands + "\n");
  close(link);
  return answer;
}

result<done> runtime_api::order(const std::string& command, std::string_view success,
                                std::string_view payload) const {
  const auto answer = ask(payload.empty() ? command : (command + " <<\n").append(payload));
  if (!answer)
    return answer.error();
  if (success.empty() ? !answer->empty() : !answer->ends_with(success))
    return failure{fault::rejected, printable(answer->substr(0, answer->find('\n')))};
  return done{};
}

} // namespace troupe::haproxy
