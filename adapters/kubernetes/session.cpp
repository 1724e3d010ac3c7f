#include "adapters/kubernetes/session.hpp"

#include <charconv>

namespace troupe::kubernetes {
namespace {

constexpr int most_retries = 10;
constexpr int longest_retry_after_seconds = 60;

std::optional<duration> retry_after(const http::response& answer) {
  const auto header = answer.header("retry-after");
  int seconds = 0;
  if ((answer.status != 429 && answer.status < 500)
      || std::from_chars(header.data(), header.data() + header.size(), seconds).ec != std::errc{})
    return std::nullopt;
  return std::chrono::seconds{std::clamp(seconds, 0, longest_retry_after_seconds)};
}

failure failure_from(const http::response& answer) {
  failure why;
  // A proxy's error page is no Status, and leaves only the code to go by.
  std::ignore =
      json::read(answer.body, [&](json::view status) { why = failure_from_status(status); });
  why.kind = http::fault_of(answer.status);
  if (why.message.empty())
    why.message = "the API server answered " + std::to_string(answer.status);
  return why;
}

} // namespace

failure failure_from_status(json::view status) {
  return {http::fault_of(status["code"].integer(500)), status["message"].text(),
          status["reason"].text()};
}

session::session(const http::event_loop& loop, const access& how,
                 http::renewing<identity>::fetch_function source)
    : http_(loop, {.proxies = how.proxies}),
      server_(how.server),
      identity_(loop.home(), std::move(source)) {}

task<result<http::response>> session::send(http::request sent) {
  auto answer = co_await call(std::move(sent), false);
  if (!answer)
    co_return answer.error();
  co_return std::move(answer->head);
}

task<result<std::shared_ptr<http::stream>>> session::open(http::request sent) {
  const auto answer = co_await call(std::move(sent), true);
  if (!answer)
    co_return answer.error();
  co_return answer->body;
}

task<result<http::streamed_response>> session::call(http::request sent, bool is_streamed) {
  bool has_renewed = false;
  for (int retries = 0;; ++retries) {
    auto answer = co_await call_once(sent, is_streamed);
    if (!answer || answer->head.is_success())
      co_return answer;
    if (answer->head.status == 401 && !std::exchange(has_renewed, true)) {
      identity_.expire();
      continue;
    }
    const auto delay = retry_after(answer->head);
    if (!delay || retries >= most_retries)
      co_return failure_from(answer->head);
    std::ignore = co_await sleep_on(*home(), *delay);
  }
}

task<result<http::streamed_response>> session::call_once(http::request sent, bool is_streamed) {
  const auto who = co_await identity_.get();
  if (!who)
    co_return failure{fault::unreachable, "no credentials: " + who.error().message};
  sent.tls = who->tls;
  sent.headers.try_emplace("accept", "application/json");
  if (!who->token.empty())
    sent.headers["authorization"] = "Bearer " + who->token;

  if (is_streamed)
    co_return co_await http_.open(std::move(sent));
  auto answer = co_await http_.send(std::move(sent));
  if (!answer)
    co_return answer.error();
  co_return http::streamed_response{std::move(*answer), nullptr};
}

} // namespace troupe::kubernetes
