#include "adapters/http/exchange.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/core.h>

namespace troupe::http {

namespace beast = boost::beast;

struct exchange::parser : beast::http::response_parser<beast::http::string_body> {
  static constexpr std::uint32_t largest_header = 64 * 1024;

  parser() {
    header_limit(largest_header);
    // The limit is ours to apply, since a watch has none.
    body_limit(boost::none);
  }
};

namespace {

result<std::string> serialize(request sent) {
  sent.headers["host"] = sent.address.authority;
  if (sent.has_body())
    sent.headers["content-length"] = std::to_string(sent.body.size());
  auto bytes = fmt::format("{} {} HTTP/1.1\r\n", sent.method, sent.address.target);
  for (const auto& [name, value] : sent.headers) {
    if (value.find_first_of(std::string_view{"\r\n\0", 3}) != std::string::npos)
      return failure{fault::rejected, "the header " + name + " would hold a line break"};
    bytes += fmt::format("{}: {}\r\n", name, value);
  }
  return bytes + "\r\n" + sent.body;
}

} // namespace

exchange::exchange(std::shared_ptr<connection> link, std::size_t largest_body)
    : link_(std::move(link)), largest_body_(largest_body), parser_(std::make_unique<parser>()) {}

exchange::~exchange() = default;

task<result<response>> exchange::begin(request sent, instant deadline) {
  auto bytes = serialize(sent);
  if (!bytes)
    co_return bytes.error();
  if (sent.permit && !sent.permit->is_valid())
    co_return not_leader();
  if (const auto written = co_await link_->write(std::move(*bytes), deadline); !written)
    co_return written.error();

  parser_->skip(sent.method == "CONNECT");
  while (!parser_->is_header_done()) {
    if (const auto parsed = co_await parse_more(deadline); !parsed)
      co_return parsed.error();
    if (parser_->is_header_done() && parser_->get().result_int() / 100 == 1)
      parser_ = std::make_unique<parser>();
  }
  if (parser_->content_length().value_or(0) > largest_body_)
    co_return too_large();

  parser_->eager(true);
  response head{static_cast<int>(parser_->get().result_int())};
  for (const auto& field : parser_->get())
    head.headers[boost::to_lower_copy(std::string{field.name_string()})] =
        std::string{field.value()};
  co_return head;
}

task<result<std::string>> exchange::read_piece(instant deadline) {
  while (parser_->get().body().empty() && !parser_->is_done()) {
    if (const auto parsed = co_await parse_more(deadline); !parsed)
      co_return parsed.error();
  }
  co_return std::exchange(parser_->get().body(), {});
}

task<result<std::string>> exchange::read_body(instant deadline) {
  std::string body;
  for (;;) {
    auto piece = co_await read_piece(deadline);
    if (!piece)
      co_return piece;
    if (piece->empty())
      co_return body;
    body += *piece;
    if (body.size() > largest_body_)
      co_return too_large();
  }
}

std::shared_ptr<connection> exchange::release() {
  const bool is_reusable = parser_->is_done() && parser_->keep_alive() && unparsed_.empty();
  return is_reusable ? std::move(link_) : nullptr;
}

void exchange::close() {
  if (link_)
    link_->close();
}

/// Parses what has been read; or, if that is not enough to get anywhere, reads more.
task<result<done>> exchange::parse_more(instant deadline) {
  beast::error_code error;
  const auto used = unparsed_.empty() ? 0 : parser_->put(boost::asio::buffer(unparsed_), error);
  unparsed_.erase(0, used);
  if (error && error != beast::http::error::need_more)
    co_return failure{fault::unavailable, "the response is not valid HTTP: " + error.message()};
  if (unparsed_.size() > parser::largest_header)
    co_return failure{fault::unavailable, "the response has a chunk header of over 64 KiB"};
  if (used > 0)
    co_return done{};

  const auto bytes = co_await link_->read_some(deadline);
  if (!bytes)
    co_return bytes.error();
  unparsed_ += *bytes;
  if (!bytes->empty())
    co_return done{};
  if (!parser_->is_header_done() || !parser_->need_eof())
    co_return failure{fault::unavailable, "the connection closed before the response ended"};
  parser_->put_eof(error);
  co_return done{};
}

failure exchange::too_large() const {
  return {fault::unavailable,
          fmt::format("the response is larger than the limit of {} bytes", largest_body_)};
}

} // namespace troupe::http
