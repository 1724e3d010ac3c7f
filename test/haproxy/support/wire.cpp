#include "test/haproxy/support/wire.hpp"

#include "adapters/system/system.hpp"
#include "messages/base/numbers.hpp"

#include <fmt/format.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <csignal>
#include <netinet/in.h>
#include <strings.h>
#include <unistd.h>

namespace troupe::testing {
namespace {

const std::string blank_line = "\r\n\r\n";

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<std::uint16_t>(port)),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int new_socket() {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

int bind_anywhere(int descriptor) {
  auto address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(descriptor, generic, size) != 0 || getsockname(descriptor, generic, &size) != 0)
    throw std::runtime_error{"cannot bind on loopback"};
  return ntohs(address.sin_port);
}

int listen_anywhere(int listener) {
  const int port = bind_anywhere(listener);
  if (listen(listener, SOMAXCONN) != 0)
    throw std::runtime_error{"cannot listen on loopback"};
  return port;
}

const std::string chunked_response = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

void drip(connection& client, int chunks) {
  client.send(chunked_response);
  for (; chunks > 0 && client.send("1\r\nx\r\n"); --chunks)
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
  client.send("0" + blank_line);
}

void flood(connection& client) {
  const auto chunk = "10000\r\n" + std::string(0x10000, 'x') + "\r\n";
  for (bool is_open = client.send(chunked_response); is_open;)
    is_open = client.send(chunk);
}

void use_client_certificate(SSL* tls, const std::string& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text{BIO_new_mem_buf(pem.c_str(), -1), BIO_free};
  const std::unique_ptr<X509, decltype(&X509_free)> leaf{
      PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr), X509_free};
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{
      PEM_read_bio_PrivateKey(text.get(), nullptr, nullptr, nullptr), EVP_PKEY_free};
  SSL_use_cert_and_key(tls, leaf.get(), key.get(), nullptr, 1);
}

} // namespace

int free_port() {
  const int holder = new_socket();
  const int port = bind_anywhere(holder);
  const int yes = 1;
  setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  return port;
}

std::string header_in(const std::string& head, const std::string& name) {
  const auto start = "\r\n" + name + ": ";
  std::vector<std::string> values;
  for (auto at = head.find("\r\n"); at != std::string::npos; at = head.find("\r\n", at + 2))
    if (strncasecmp(&head[at], start.c_str(), start.size()) == 0) {
      const auto from = at + start.size();
      values.push_back(head.substr(from, head.find("\r\n", from) - from));
    }
  return fmt::format("{}", fmt::join(values, "|"));
}

std::string response::echoed_target() const {
  const auto from = body.find(' ') + 1;
  return body.substr(from, body.find(' ', from) - from);
}

connection::connection(int port, bool uses_tls) : descriptor_(new_socket()) {
  const timeval patience{.tv_sec = 60};
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  auto address = loopback(port);
  if (connect(descriptor_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 && uses_tls)
    start_tls();
}

void connection::start_tls(const std::string& server_name, const std::string& client_pem) {
  static auto* const context = SSL_CTX_new(TLS_client_method());
  tls_ = SSL_new(context);
  SSL_set_fd(tls_, descriptor_);
  if (!server_name.empty())
    SSL_set_tlsext_host_name(tls_, server_name.c_str());
  if (!client_pem.empty())
    use_client_certificate(tls_, client_pem);
  SSL_connect(tls_);
}

connection::~connection() {
  SSL_free(tls_);
  close(descriptor_);
}

bool connection::send(const std::string& bytes) {
  return (tls_ != nullptr ? SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size()))
                          : ::send(descriptor_, bytes.data(), bytes.size(), 0))
         > 0;
}

bool connection::read_more() {
  std::array<char, 4096> chunk{};
  const auto size = tls_ != nullptr ? SSL_read(tls_, chunk.data(), chunk.size())
                                    : read(descriptor_, chunk.data(), chunk.size());
  if (size > 0)
    unread_.append(chunk.data(), static_cast<std::size_t>(size));
  return size > 0;
}

std::string connection::read_through(const std::string& end) {
  while (unread_.find(end) == std::string::npos)
    if (!read_more())
      return "";
  auto taken = unread_.substr(0, unread_.find(end) + end.size());
  unread_.erase(0, taken.size());
  return taken;
}

response connection::receive() {
  response answer{.head = read_through(blank_line)};
  if (answer.head.empty())
    return {};
  answer.status = std::stoi(answer.head.substr(answer.head.find(' ')));
  if (answer.header("transfer-encoding") == "chunked") {
    answer.body = read_through(blank_line);
    return answer;
  }
  const auto length = std::stoul("0" + answer.header("content-length"));
  while (unread_.size() < length)
    if (!read_more())
      return {};
  answer.body = unread_.substr(0, length);
  unread_.erase(0, length);
  return answer;
}

response connection::exchange(const std::string& request) {
  send(request);
  return receive();
}

bool connection::has_peer_named(const std::string& hostname) const {
  auto* peer = tls_ == nullptr ? nullptr : SSL_get0_peer_certificate(tls_);
  return peer != nullptr
         && X509_check_host(peer, hostname.data(), hostname.size(), 0, nullptr) == 1;
}

void connection::shut_down() const {
  shutdown(descriptor_, SHUT_RDWR);
}

echo_server::echo_server(std::string name)
    : name_(std::move(name)),
      listener_(new_socket()),
      port_(listen_anywhere(listener_)),
      acceptor_([this] {
        int accepted = 0;
        while ((accepted = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0)
          servers_.emplace_back(&echo_server::serve, this,
                                std::ref(clients_.emplace_back(accepted)));
      }) {}

echo_server::~echo_server() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
  release();
  for (const auto& client : clients_)
    client.shut_down();
}

void echo_server::release() {
  is_released_ = true;
  is_released_.notify_all();
}

std::vector<std::string> echo_server::requests() {
  const std::scoped_lock lock{mutex_};
  return requests_;
}

std::string echo_server::note(const std::string& request) {
  const std::scoped_lock lock{mutex_};
  requests_.push_back(request);
  const auto steps = split(header_in(request, "script"), ",");
  const auto times =
      steps.empty() ? 1 : static_cast<std::size_t>(std::ranges::count(requests_, request));
  return times <= steps.size() ? steps[times - 1] : "";
}

void echo_server::serve(connection& client) {
  std::string head;
  for (bool is_first = true; !(head = client.read_through(blank_line)).empty(); is_first = false) {
    // A test's body is one line.
    if (const auto length = header_in(head, "content-length"); !length.empty() && length != "0")
      head += client.read_through("\n");
    else if (!header_in(head, "transfer-encoding").empty())
      head += client.read_through("0\r\n\r\n");
    const auto step = note(head);
    if (step == "drop" || drops_requests || (drops_later_requests && !is_first)) {
      ++dropped;
      break;
    }
    if (step == "hold" || !header_in(head, "hold").empty()) {
      ++held_;
      is_released_.wait(false);
    }
    if (step == "hint")
      client.send("HTTP/1.1 103 Early Hints\r\n\r\n");
    if (step == "drip")
      drip(client, 2000);
    else
      respond(client, head, step == "hint" ? 500 : parse_number<int>(step).value_or(200));
  }
  client.shut_down();
}

void echo_server::respond(connection& client, std::string head, int status) {
  const bool is_check = head.starts_with("GET /healthz ");
  if (header_in(head, "upgrade") == "websocket") {
    client.send("HTTP/1.1 101 OK\r\nConnection: upgrade\r\nUpgrade: websocket\r\n"
                "Sec-WebSocket-Accept: ICX+Yqv66kxgM0FcWaLWlFLwTAI=\r\n\r\n");
    while (!(head = client.read_through("\n")).empty())
      client.send(head);
  } else if (header_in(head, "te") == "trailers") {
    client.send(chunked_response + "2\r\nhi\r\n0\r\ngrpc-status: 7\r\n\r\n");
  } else if (const auto chunks = header_in(head, "drip"); !chunks.empty()) {
    drip(client, std::stoi(chunks));
  } else if (const auto size = header_in(head, "size"); !size.empty()) {
    client.send(fmt::format("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                            size, std::string(std::stoul(size), 'x')));
    client.shut_down();
  } else if (!header_in(head, "flood").empty()) {
    flood(client);
  } else if (!is_check || health != no_answer) {
    const auto extra = header_in(head, "respond");
    client.send(fmt::format("HTTP/1.1 {} OK\r\nServer: {}\r\n{}Content-Length: {}\r\n\r\n{}",
                            is_check ? health.load() : status, name_,
                            extra.empty() ? "" : extra + "\r\n", head.size(), head));
  }
}

} // namespace troupe::testing
