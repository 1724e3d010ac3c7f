#pragma once

// HTTP/1.1 on loopback, byte for byte, so that no library tidies what a test sends or sees.

#include <atomic>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

struct ssl_st;

namespace troupe::testing {

/// One that nothing listens on, and HAProxy may bind. A socket holds it until the process ends, so
/// that the kernel gives it to nobody else meanwhile.
int free_port();

/// The values of a header in the head of a request or a response, joined with `|`.
std::string header_in(const std::string& head, const std::string& name);

struct response {
  /// 0 if the connection failed.
  int status = 0;
  std::string head;
  /// Chunks and trailers are left as they came.
  std::string body;

  std::string header(const std::string& name) const { return header_in(head, name); }
  /// These two read the request that an `echo_server` got.
  std::string echoed(const std::string& name) const { return header_in(body, name); }
  std::string echoed_target() const;
};

class connection {
public:
  explicit connection(int descriptor) : descriptor_(descriptor) {}
  connection(int port, bool uses_tls);
  connection(const connection&) = delete;
  connection& operator=(const connection&) = delete;
  ~connection();

  /// An empty name sends no SNI. `client_pem` has a certificate to show, and its key.
  void start_tls(const std::string& server_name = {}, const std::string& client_pem = {});
  /// Returns whether the connection took them.
  bool send(const std::string& bytes);
  /// Up to and including `end`. Empty if the connection ends first.
  std::string read_through(const std::string& end);
  response receive();
  response exchange(const std::string& request);
  bool has_peer_named(const std::string& hostname) const;
  void shut_down() const;

private:
  bool read_more();

  int descriptor_;
  ssl_st* tls_ = nullptr;
  std::string unread_;
};

/// Answers with the head of the request, and its own name in `Server`. A request may ask for more:
/// `Respond: LINE` adds that header, `Hold: yes` waits for `release`, `TE: trailers` gets a gRPC
/// status, and `Upgrade`, with a WebSocket key of all zeros, has its lines echoed. `Drip: N` gets
/// N chunks of a body, 50 ms apart, `Flood: yes` a body that never ends, and `Size: N` one of N
/// bytes and the connection's end. `Script: A,B` is for the first times that the server gets this
/// very request: each is a status, `hold`, `drop`, `drip`, or `hint` for a 103 and then a 500.
class echo_server {
public:
  explicit echo_server(std::string name);
  ~echo_server();

  int port() const { return port_; }
  int held() const { return held_; }
  void release();
  /// Each that has come, with its body.
  std::vector<std::string> requests();

  static constexpr int no_answer = 0;
  /// For `/healthz`.
  std::atomic<int> health = 200;
  /// It reads a request, and closes the connection unanswered: any request, or one that is not the
  /// connection's first, as if the connection had been idle for too long.
  std::atomic<bool> drops_requests = false;
  std::atomic<bool> drops_later_requests = false;
  std::atomic<int> dropped = 0;

private:
  void serve(connection& client);
  void respond(connection& client, std::string head, int status);
  /// Remembers the request, and returns its step of the script.
  std::string note(const std::string& request);

  std::string name_;
  int listener_;
  int port_;
  std::atomic<int> held_ = 0;
  std::atomic<bool> is_released_ = false;
  std::mutex mutex_;
  std::vector<std::string> requests_;
  std::list<connection> clients_;
  std::vector<std::jthread> servers_;
  std::jthread acceptor_;
};

} // namespace troupe::testing
