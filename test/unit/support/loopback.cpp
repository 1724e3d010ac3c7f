#include "test/unit/support/loopback.hpp"

#include "test/unit/support/evaluator.hpp"

#include <netinet/in.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

namespace troupe::testing {

answer respond(int status, const std::string& body, const std::string& headers) {
  return {"HTTP/1.1 " + std::to_string(status) + " Status\r\nContent-Length: "
          + std::to_string(body.size()) + "\r\n" + headers + "\r\n" + body};
}

std::string chunk(const std::string& text) {
  std::ostringstream framed;
  framed << std::hex << text.size() << "\r\n" << text << "\r\n";
  return framed.str();
}

class loopback_server::peer {
public:
  explicit peer(int socket) : socket_(socket) {}

  bool start_tls(const server_options& options) {
    const scratch_folder files;
    const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> owned{SSL_CTX_new(TLS_server_method()),
                                                                  SSL_CTX_free};
    auto* context = owned.get();
    const auto pem = files.write("server.pem", options.tls->certificate + options.tls->key);
    SSL_CTX_use_certificate_chain_file(context, pem.c_str());
    SSL_CTX_use_PrivateKey_file(context, pem.c_str(), SSL_FILETYPE_PEM);
    if (!options.client_certificate.empty()) {
      SSL_CTX_load_verify_file(context,
                               files.write("client.pem", options.client_certificate).c_str());
      SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    }
    tls_.reset(SSL_new(context));
    SSL_set_fd(tls_.get(), socket_);
    return SSL_accept(tls_.get()) == 1;
  }

  std::optional<received> read_request() const {
    const auto first = read_line();
    if (first.empty())
      return std::nullopt;
    received request{first.substr(0, first.rfind(' '))};
    for (auto line = read_line(); !line.empty(); line = read_line())
      request.headers[lower_case(line.substr(0, line.find(':')))] = line.substr(line.find(':') + 2);
    if (request.headers.contains("content-length"))
      request.body.resize(std::stoul(request.headers["content-length"]));
    for (auto& letter : request.body)
      if (!read_byte(letter))
        return std::nullopt;
    return request;
  }

  /// A client that has gone is noticed at the next read.
  void send(const std::string& bytes) const {
    if (tls_)
      SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()));
    else
      std::ignore = write(socket_, bytes.data(), bytes.size());
  }

private:
  bool read_byte(char& into) const {
    return (tls_ ? SSL_read(tls_.get(), &into, 1) : read(socket_, &into, 1)) == 1;
  }

  std::string read_line() const {
    std::string line;
    for (char letter = 0; read_byte(letter) && letter != '\n';)
      if (letter != '\r')
        line += letter;
    return line;
  }

  int socket_;
  std::unique_ptr<SSL, decltype(&SSL_free)> tls_{nullptr, SSL_free};
};

loopback_server::loopback_server(std::vector<answer> script, server_options options)
    : script_(std::move(script)),
      options_(std::move(options)),
      listening_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listening_, generic, size) != 0 || listen(listening_, SOMAXCONN) != 0
      || getsockname(listening_, generic, &size) != 0)
    throw std::runtime_error{"cannot listen on loopback"};
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread{[this] { accept_all(); }};
}

loopback_server::~loopback_server() {
  shutdown(listening_, SHUT_RDWR);
  acceptor_.join();
  close(listening_);
  proceed();
  for (std::size_t index = 0; index < sockets_.size(); ++index) {
    shutdown(sockets_[index], SHUT_RDWR);
    conversations_[index].join();
    close(sockets_[index]);
  }
}

std::string loopback_server::url() const {
  const bool is_secure = options_.tls && !options_.is_proxy;
  return (is_secure ? "https://127.0.0.1:" : "http://127.0.0.1:") + std::to_string(port_);
}

std::vector<received> loopback_server::requests() const {
  const std::scoped_lock lock{mutex_};
  return requests_;
}

std::vector<std::string> loopback_server::request_lines() const {
  std::vector<std::string> lines;
  for (const auto& request : requests())
    lines.push_back(request.line);
  return lines;
}

std::size_t loopback_server::connections() const {
  const std::scoped_lock lock{mutex_};
  return sockets_.size();
}

void loopback_server::proceed() {
  update([&] { may_proceed_ = true; });
}

void loopback_server::await_requests(std::size_t count) const {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return requests_.size() >= count; });
}

void loopback_server::await_all_closed() const {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return closed_ == sockets_.size(); });
}

void loopback_server::update(const std::function<void()>& change) {
  const std::scoped_lock lock{mutex_};
  change();
  changed_.notify_all();
}

void loopback_server::accept_all() {
  for (int socket = 0; (socket = accept4(listening_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    update([&] { sockets_.push_back(socket); });
    conversations_.emplace_back([this, socket] { converse(socket); });
  }
}

void loopback_server::converse(int socket) {
  peer client{socket};
  bool is_open =
      (!options_.is_proxy || answer_one(client)) && (!options_.tls || client.start_tls(options_));
  while (is_open)
    is_open = answer_one(client);
  shutdown(socket, SHUT_RDWR);
  update([&] { ++closed_; });
}

bool loopback_server::answer_one(peer& client) {
  const auto request = client.read_request();
  if (!request)
    return false;
  auto next = hang_up;
  update([&] {
    if (requests_.size() < script_.size())
      next = script_[requests_.size()];
    requests_.push_back(*request);
  });
  client.send(next.bytes);
  if (!next.held_back.empty()) {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return may_proceed_; });
    lock.unlock();
    client.send(next.held_back);
  }
  return !next.then_closes;
}

} // namespace troupe::testing
