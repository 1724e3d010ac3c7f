#include "adapters/http/connection.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <array>
#include <poll.h>

namespace troupe::http {

namespace asio = boost::asio;
namespace ssl = asio::ssl;
using asio::ip::tcp;
using boost::system::error_code;

struct tls_context {
  mutable ssl::context native{ssl::context::tls_client};
  std::string server_name;
};

result<shared<tls_context>> make_tls_context(const tls_options& options) {
  auto tls = std::make_shared<tls_context>();
  tls->server_name = options.server_name;
  auto& native = tls->native;
  SSL_CTX_set_min_proto_version(native.native_handle(), TLS1_2_VERSION);
  native.set_verify_mode(options.skips_verification ? ssl::verify_none : ssl::verify_peer);
  // Otherwise OpenSSL would ask the terminal for an encrypted key's pass phrase.
  native.set_password_callback([](std::size_t, ssl::context::password_purpose) { return ""; });
  if (const auto& name = options.application_protocol; !name.empty()) {
    std::vector<unsigned char> offer{static_cast<unsigned char>(name.size())};
    offer.insert(offer.end(), name.begin(), name.end());
    SSL_CTX_set_alpn_protos(native.native_handle(), offer.data(),
                            static_cast<unsigned>(offer.size()));
  }

  const char* part = "the certificate authority";
  try {
    if (options.trusted_certificates.empty())
      native.set_default_verify_paths();
    else
      native.add_certificate_authority(asio::buffer(options.trusted_certificates));
    if (!options.client_certificate.empty() || !options.client_key.empty()) {
      part = "the client certificate";
      native.use_certificate_chain(asio::buffer(options.client_certificate));
      part = "the client key";
      native.use_private_key(asio::buffer(options.client_key), ssl::context::pem);
      // Loading compares the two only if the key is of the certificate's algorithm.
      if (SSL_CTX_check_private_key(native.native_handle()) != 1) {
        ERR_clear_error();
        return failure{fault::rejected, "cannot use the client key: it is not the certificate's"};
      }
    }
  } catch (const boost::system::system_error& wrong) {
    return failure{fault::rejected,
                   std::string{"cannot use "} + part + ": " + wrong.code().message()};
  }
  return shared<tls_context>{std::move(tls)};
}

namespace {

/// The most that one TLS record holds.
constexpr std::size_t read_size = 16 * std::size_t{1024};

class asio_connection final : public connection,
                              public std::enable_shared_from_this<asio_connection> {
public:
  explicit asio_connection(std::shared_ptr<asio_executor> loop)
      : loop_(std::move(loop)), resolver_(loop_->io), socket_(loop_->io), timer_(loop_->io) {}

  reply<done> connect(const url& where, instant deadline) override {
    const auto connected = race<done>(deadline);
    resolver_.async_resolve(
        where.host, std::to_string(where.port), tcp::resolver::numeric_service,
        [self = shared_from_this(), connected](error_code error, const auto& addresses) {
          if (error || self->is_closed_) {
            self->finish(connected, error);
            return;
          }
          asio::async_connect(
              self->socket_, addresses, [self, connected](error_code failed, const auto&) {
                if (!failed)
                  std::ignore = self->socket_.set_option(tcp::no_delay{true}, failed);
                self->finish(connected, failed);
              });
        });
    return connected.get_reply();
  }

  reply<done> start_tls(shared<tls_context> tls, const std::string& host,
                        instant deadline) override {
    tls_ = std::move(tls);
    auto& stream = secure_.emplace(socket_, tls_->native);
    expect_name(stream.native_handle(), tls_->server_name.empty() ? host : tls_->server_name);
    const auto shaken = race<done>(deadline);
    stream.async_handshake(ssl::stream_base::client, [self = shared_from_this(), shaken,
                                                      session = stream.native_handle()](
                                                         error_code error) {
      if (const auto verdict = SSL_get_verify_result(session); error && verdict != X509_V_OK)
        shaken.answer(failure{fault::unreachable, std::string{"its certificate is not trusted: "}
                                                      + X509_verify_cert_error_string(verdict)});
      self->finish(shaken, error);
    });
    return shaken.get_reply();
  }

  reply<done> write(std::string bytes, instant deadline) override {
    sending_ = std::move(bytes);
    const auto written = race<done>(deadline);
    with_stream([&](auto& stream) {
      asio::async_write(stream, asio::buffer(sending_),
                        [self = shared_from_this(), written](error_code error, std::size_t) {
                          std::string{}.swap(self->sending_);
                          self->finish(written, error);
                        });
    });
    return written.get_reply();
  }

  reply<std::string> read_some(instant deadline) override {
    const auto read = race<std::string>(deadline);
    with_stream([&](auto& stream) {
      stream.async_read_some(asio::buffer(received_), [self = shared_from_this(),
                                                       read](error_code error, std::size_t size) {
        // HTTP's own framing tells a whole response from a cut one.
        const bool is_end = error == asio::error::eof || error == ssl::error::stream_truncated;
        self->finish(read, is_end ? error_code{} : error,
                     std::string{self->received_.data(), size});
      });
    });
    return read.get_reply();
  }

  /// A server says nothing between responses unless it is closing.
  bool is_quiet() override {
    pollfd readable{socket_.native_handle(), POLLIN, 0};
    return !is_closed_ && poll(&readable, 1, 0) == 0;
  }

  void close() override {
    is_closed_ = true;
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

private:
  /// Verifying the chain alone would accept any trusted certificate, whatever its name.
  static void expect_name(SSL* session, const std::string& name) {
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), name.c_str()) == 1)
      return;
    SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    SSL_set1_host(session, name.c_str());
    SSL_set_tlsext_host_name(session, name.c_str());
  }

  template <class Use>
  void with_stream(Use use) {
    if (secure_)
      use(*secure_);
    else
      use(socket_);
  }

  /// A promise that the deadline answers, unless the operation does first.
  template <class T>
  promise<T> race(instant deadline) {
    const promise<T> outcome;
    timer_.expires_at(deadline);
    timer_.async_wait([self = shared_from_this(), outcome, turn = ++turn_](error_code) {
      if (self->turn_ != turn)
        return;
      outcome.answer(failure{fault::timed_out, "no answer in time"});
      self->close();
    });
    return outcome;
  }

  template <class T>
  void finish(const promise<T>& outcome, error_code error, T value = {}) {
    ++turn_;
    timer_.cancel();
    if (error)
      outcome.answer(failure{fault::unavailable, error.message()});
    else
      outcome.answer(std::move(value));
  }

  std::shared_ptr<asio_executor> loop_;
  tcp::resolver resolver_;
  tcp::socket socket_;
  asio::steady_timer timer_;
  /// Tells the running operation's timer from one that had fired already when it was cancelled.
  std::uint64_t turn_ = 0;
  shared<tls_context> tls_;
  std::optional<ssl::stream<tcp::socket&>> secure_;
  std::string sending_;
  std::array<char, read_size> received_{};
  bool is_closed_ = false;
};

} // namespace

std::shared_ptr<connection> connection::make(std::shared_ptr<asio_executor> loop) {
  return std::make_shared<asio_connection>(std::move(loop));
}

} // namespace troupe::http
