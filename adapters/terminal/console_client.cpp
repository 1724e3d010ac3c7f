#include "adapters/terminal/console_client.hpp"

#include "adapters/system/text.hpp"
#include "adapters/terminal/screen.hpp"

#include <fmt/core.h>

namespace troupe::terminal {
namespace {

constexpr duration patience = 5s;

} // namespace

result<http::url> console_url(const std::string& typed) {
  auto text = trimmed(typed);
  if (!text.empty() && text.find_first_not_of("0123456789") == std::string::npos)
    text.insert(0, ":");
  if (text.starts_with(':'))
    text.insert(0, "127.0.0.1");
  if (text.find("://") == std::string::npos)
    text.insert(0, "http://");
  auto address = http::url::parse(text.substr(0, text.find_first_of("?#")));
  if (!address)
    return failure{fault::rejected, "--console takes an address such as http://127.0.0.1:8090"};
  return address;
}

result<std::unique_ptr<console_client>> console_client::open(const console_access& access) {
  const auto address = console_url(access.url);
  if (!address)
    return address.error();
  http::request common{.address = *address, .timeout = patience};
  if (address->is_secure) {
    const auto tls = http::make_tls_context({});
    if (!tls)
      return tls.error();
    common.tls = *tls;
  }
  auto client = [&] {
    const without_signals for_its_thread;
    return std::make_unique<console_client>(std::move(common), access.token_file);
  }();
  if (!access.token_file.empty())
    if (const auto read = client->read_token(); !read)
      return read.error();
  return client;
}

console_client::console_client(http::request common, std::string token_file)
    : common_(std::move(common)), token_file_(std::move(token_file)) {}

result<done> console_client::read_token() {
  const auto content = read_text(token_file_);
  if (!content)
    return failure{fault::rejected, printable(content.error().message)};
  const auto token = trimmed(*content);
  if (token.empty() || printable(token) != token)
    return failure{fault::rejected, printable(token_file_) + " must hold a token, on one line"};
  common_.headers["authorization"] = "Bearer " + token;
  return done{};
}

task<result<console_answer>> console_client::get(std::string route, query parameters,
                                                 std::string id) {
  // The token may rotate while `top` runs. A pipe can be read only once.
  if (std::error_code unreadable; std::filesystem::is_regular_file(token_file_, unreadable))
    std::ignore = read_token();

  auto request = common_;
  request.address = address_of(route, parameters, id);
  const auto response = co_await http_.send(std::move(request));
  if (!response)
    co_return no_answer(response.error());
  if (!response->is_success())
    co_return rejected(*response);
  const auto body = json::document::parse(response->body);
  if (!body)
    co_return not_a_console(body.error().message);
  co_return console_answer{*body, printable(response->header("x-total-count"))};
}

http::url console_client::address_of(const std::string& route, const query& parameters,
                                     const std::string& id) const {
  return id.empty() ? common_.address.below({"api", route}, parameters)
                    : common_.address.below({"api", route, id}, parameters);
}

failure console_client::not_a_console(const std::string& why) {
  return {fault::unavailable,
          fmt::format("the answer is not that of Troupe's console ({}). Check --console",
                      printable(why))};
}

failure console_client::no_answer(const failure& why) const {
  return {why.kind,
          fmt::format("no answer from the console at {}: {}\n"
                      "Give its address with --console, or forward its port:\n"
                      "  kubectl -n troupe-system port-forward deployment/troupe 8090",
                      printable(common_.address.host_and_port()), printable(why.message))};
}

failure console_client::rejected(const http::response& response) const {
  if (response.status == 401)
    return {fault::denied, token_file_.empty()
                               ? "the console wants a token: give it with --token-file"
                               : "the console refuses the token in " + printable(token_file_)};
  const auto said = json::decode(response.body, [](json::view in) { return in["error"].text(); });
  if (!said || said->empty())
    return not_a_console(fmt::format("status {}", response.status));
  return {http::fault_of(response.status), printable(*said)};
}

} // namespace troupe::terminal
