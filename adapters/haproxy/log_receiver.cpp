#include "adapters/haproxy/log_receiver.hpp"

#include "adapters/haproxy/request_log.hpp"

#include <array>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace troupe::haproxy {
namespace {

void receive_records(const std::stop_token& stop, int socket,
                     const std::function<void(const request_record&)>& on_request) {
  std::array<char, 8192> line{};
  request_log_reader reader;
  while (true) {
    const auto size = recv(socket, line.data(), line.size(), 0);
    if (size <= 0 && stop.stop_requested())
      return;
    const auto record =
        reader.read({line.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))});
    if (record && on_request)
      on_request(*record);
  }
}

} // namespace

result<std::unique_ptr<log_receiver>> log_receiver::start(const engine_options& options) {
  const int listener = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  // The kernel gives as much of it as net.core.rmem_max allows.
  constexpr int queue_bytes = 4 << 20;
  setsockopt(listener, SOL_SOCKET, SO_RCVBUF, &queue_bytes, sizeof queue_bytes);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener, generic, size) == 0 && getsockname(listener, generic, &size) == 0)
    return std::make_unique<log_receiver>(listener, ntohs(address.sin_port), options);
  const auto why = std::generic_category().message(errno);
  close(listener);
  return failure{fault::unavailable, "cannot listen on loopback for HAProxy's log: " + why};
}

log_receiver::log_receiver(int socket, int port, const engine_options& options)
    : socket_(socket), port_(port), reader_(receive_records, socket, options.on_request) {}

log_receiver::~log_receiver() {
  reader_.request_stop();
  // The reader still gets the lines that have come.
  shutdown(socket_, SHUT_RD);
  reader_.join();
  close(socket_);
}

std::uint32_t log_receiver::lost() const {
  std::array<std::uint32_t, SK_MEMINFO_VARS> figures{};
  socklen_t size = sizeof figures;
  getsockopt(socket_, SOL_SOCKET, SO_MEMINFO, figures.data(), &size);
  return figures[SK_MEMINFO_DROPS];
}

} // namespace troupe::haproxy
