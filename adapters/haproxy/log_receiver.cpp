#include "adapters/haproxy/log_receiver.hpp"

#include "adapters/haproxy/request_log.hpp"

#include <array>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace troupe::haproxy {
namespace {

/// Waking the reader for each line would cost HAProxy and the reader more than the line does. A
/// socket's usual queue holds hundreds, and the reader does not pause while they keep coming.
constexpr duration pause_between_batches = 1ms;
constexpr std::size_t lines_per_batch = 32;

class line_batch {
public:
  line_batch() {
    for (std::size_t at = 0; at < lines_per_batch; ++at) {
      places_.at(at) = {lines_.at(at).data(), lines_.at(at).size()};
      headers_.at(at).msg_hdr = {.msg_iov = &places_.at(at), .msg_iovlen = 1};
    }
  }

  line_batch(const line_batch&) = delete;
  line_batch& operator=(const line_batch&) = delete;

  /// Waits for one line, and returns how many there are. A socket that is shut gives empty ones.
  std::size_t receive(int socket) {
    return static_cast<std::size_t>(
        std::max(recvmmsg(socket, headers_.data(), lines_per_batch, MSG_WAITFORONE, nullptr), 0));
  }

  std::string_view line(std::size_t at) const {
    return {lines_.at(at).data(), headers_.at(at).msg_len};
  }

private:
  std::array<std::array<char, 8192>, lines_per_batch> lines_{};
  std::array<iovec, lines_per_batch> places_{};
  std::array<mmsghdr, lines_per_batch> headers_{};
};

void receive_records(const std::stop_token& stop, int socket,
                     const std::function<void(const request_record&)>& on_request) {
  const auto batch = std::make_unique<line_batch>();
  request_log_reader reader;
  while (true) {
    const auto count = batch->receive(socket);
    if ((count == 0 || batch->line(0).empty()) && stop.stop_requested())
      return;
    for (std::size_t at = 0; at < count; ++at)
      if (const auto record = reader.read(batch->line(at)); record && on_request)
        on_request(*record);
    if (count < lines_per_batch)
      std::this_thread::sleep_for(pause_between_batches);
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
