#pragma once

#include "adapters/http/client.hpp"
#include "adapters/json/reader.hpp"
#include "adapters/terminal/commands.hpp"

#include <future>

namespace troupe::terminal {

using query = std::vector<std::pair<std::string, std::string>>;

struct console_answer {
  json::document body;
  /// How many match, of which the body may be a page.
  std::string total;
};

/// Takes what people type: `8090`, `:8090`, `host:8090`, or a link from the browser.
result<http::url> console_url(const std::string& typed);

/// Reads a console's API. Its failures say what to do, and are safe to print.
class console_client {
public:
  static result<std::unique_ptr<console_client>> open(const console_access& access);

  explicit console_client(http::request common, std::string token_file);
  ~console_client() { loop_.stop(); }

  /// Reads `/api/ROUTE`, or with an id `/api/ROUTE/ID`.
  task<result<console_answer>> get(std::string route, query parameters = {}, std::string id = {});

  /// Runs work that calls `get`, on the client's own thread.
  template <class T>
  std::future<result<T>> begin(task<result<T>> work) {
    const auto outcome = std::make_shared<std::promise<result<T>>>();
    auto future = outcome->get_future();
    std::ignore = run_on(loop_.home(), hand_over(std::move(work), outcome));
    return future;
  }

private:
  template <class T>
  static task<result<done>> hand_over(task<result<T>> work,
                                      std::shared_ptr<std::promise<result<T>>> outcome) {
    try {
      outcome->set_value(co_await work);
    } catch (const json::type_error& wrong) {
      outcome->set_value(not_a_console(wrong.what()));
    }
    co_return done{};
  }

  static failure not_a_console(const std::string& why);
  result<done> read_token();
  http::url address_of(const std::string& route, const query& parameters,
                       const std::string& id) const;
  failure no_answer(const failure& why) const;
  failure rejected(const http::response& response) const;

  http::request common_;
  std::string token_file_;
  http::event_loop loop_;
  http::client http_{loop_, {}};
};

} // namespace troupe::terminal
