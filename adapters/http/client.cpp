#include "adapters/http/client.hpp"

#include "adapters/http/exchange.hpp"
#include "adapters/system/base64.hpp"

namespace troupe::http {
namespace {

instant now() {
  return std::chrono::steady_clock::now();
}

connection_pool::origin origin_of(const request& sent) {
  return {sent.address.host_and_port(), sent.tls};
}

failure naming_server(failure why, const request& sent) {
  if (why.kind != fault::not_leader)
    why.message = sent.address.authority + ": " + why.message;
  return why;
}

request tunnel_request(const url& proxy, const url& destination) {
  request tunnel{.method = "CONNECT"};
  tunnel.address.authority = tunnel.address.target = destination.host_and_port();
  if (!proxy.credentials.empty())
    tunnel.headers["proxy-authorization"] = "Basic " + to_base64(proxy.credentials);
  return tunnel;
}

} // namespace

stream::stream(std::shared_ptr<executor> home, std::shared_ptr<exchange> open,
               std::shared_ptr<connection_pool> pool, connection_pool::origin to)
    : home_(std::move(home)),
      exchange_(std::move(open)),
      pool_(std::move(pool)),
      origin_(std::move(to)) {}

stream::~stream() {
  close();
}

task<result<std::string>> stream::read(duration patience) {
  auto piece = co_await exchange_->read_piece(now() + patience);
  if (piece && piece->empty())
    if (auto link = exchange_->release())
      pool_->put(origin_, std::move(link));
  if (piece.failed_with(fault::timed_out))
    pool_->drop_all(origin_);
  co_return piece;
}

void stream::close() {
  home_->post([open = exchange_] { open->close(); });
}

client::client(const event_loop& loop, client_options options)
    : loop_(loop.asio()),
      home_(loop.home()),
      options_(std::move(options)),
      idle_(std::make_shared<connection_pool>(options_.longest_idle)) {}

reply<response> client::send(request sent) {
  const auto deadline = now() + sent.timeout;
  return run_on(home_, send_in_turn(std::move(sent), deadline));
}

reply<streamed_response> client::open(request sent) {
  const auto deadline = now() + sent.timeout;
  return run_on(home_, open_stream(std::move(sent), deadline));
}

task<result<response>> client::send_in_turn(request sent, instant deadline) {
  if (in_flight_ < options_.most_at_once)
    ++in_flight_;
  else
    std::ignore = co_await queued_.emplace_back().get_reply();
  auto answer = co_await run_on(home_, on_some_connection(&client::send_on, sent, deadline));
  if (queued_.empty()) {
    --in_flight_;
  } else {
    queued_.front().answer(done{});
    queued_.pop_front();
  }
  if (!answer)
    co_return naming_server(answer.error(), sent);
  co_return answer;
}

template <class Answer>
task<result<Answer>> client::on_some_connection(sender<Answer> send_by, request sent,
                                                instant deadline) {
  if (now() >= deadline)
    co_return failure{fault::unreachable, "too many requests were ahead of this one"};
  if (auto pooled = idle_->take(origin_of(sent))) {
    auto answer = co_await (this->*send_by)(pooled, sent, deadline);
    if (answer.failed_with(fault::timed_out))
      idle_->drop_all(origin_of(sent));
    // The server may have closed it just then. Only a read is safe to send again.
    if (!answer.failed_with(fault::unavailable) || sent.method != "GET")
      co_return answer;
  }
  const auto link = co_await connect(sent, deadline);
  if (!link)
    co_return link.error();
  co_return co_await (this->*send_by)(*link, sent, deadline);
}

task<result<response>> client::send_on(std::shared_ptr<connection> link, request sent,
                                       instant deadline) {
  exchange talk{link, options_.largest_body};
  auto answer = co_await talk.begin(sent, deadline);
  if (!answer)
    co_return answer;
  auto body = co_await talk.read_body(deadline);
  if (!body)
    co_return body.error();
  answer->body = std::move(*body);
  if (auto reusable = talk.release())
    idle_->put(origin_of(sent), std::move(reusable));
  co_return answer;
}

task<result<streamed_response>> client::open_stream(request sent, instant deadline) {
  auto answer = co_await on_some_connection(&client::open_on, sent, deadline);
  if (!answer)
    co_return naming_server(answer.error(), sent);
  co_return answer;
}

task<result<streamed_response>> client::open_on(std::shared_ptr<connection> link, request sent,
                                                instant deadline) {
  const auto talk = std::make_shared<exchange>(link, options_.largest_body);
  auto head = co_await talk->begin(sent, deadline);
  if (!head)
    co_return head.error();
  if (head->is_success())
    co_return streamed_response{*head,
                                std::make_shared<stream>(home_, talk, idle_, origin_of(sent))};

  if (const auto body = co_await talk->read_body(deadline))
    head->body = *body;
  co_return streamed_response{*head, nullptr};
}

task<result<std::shared_ptr<connection>>> client::connect(request sent, instant deadline) {
  auto link = connection::make(loop_);
  const auto established = co_await establish(link, sent, deadline);
  if (!established)
    co_return failure{fault::unreachable, "cannot connect: " + established.error().message};
  co_return link;
}

task<result<done>> client::establish(std::shared_ptr<connection> link, request sent,
                                     instant deadline) {
  const auto proxy = options_.proxies.proxy_for(sent.address);
  auto connected = co_await link->connect(proxy.value_or(sent.address), deadline);
  if (!connected && proxy)
    co_return failure{fault::unreachable,
                      "proxy " + proxy->authority + ": " + connected.error().message};
  if (!connected || !sent.address.is_secure)
    co_return connected;

  if (proxy) {
    exchange tunnel{link, options_.largest_body};
    const auto answer = co_await tunnel.begin(tunnel_request(*proxy, sent.address), deadline);
    if (!answer)
      co_return answer.error();
    if (!answer->is_success())
      co_return failure{fault::unreachable, "the proxy answered " + std::to_string(answer->status)};
  }
  co_return co_await link->start_tls(sent.tls, sent.address.host, deadline);
}

} // namespace troupe::http
