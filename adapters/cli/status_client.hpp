#pragma once

#include "adapters/http/client.hpp"
#include "adapters/json/reader.hpp"
#include "messages/oci/configuration.hpp"

namespace troupe::cli {

/// Reads JSON from the status ports of the fallback proxy's pods. Stop the loop before destroying
/// it.
class status_client {
public:
  status_client(const http::event_loop& loop, duration patience)
      : http_(loop, {}), patience_(patience) {}

  template <class T>
  reply<T> get(const oci::backend& pod, const std::string& page, const http::parameters& query,
               T (*decode)(json::view)) {
    const auto server = http::url::parse(
        "http://" + http::join_host_and_port(pod.address, std::to_string(pod.port)));
    if (!server)
      return {server.error()};
    return run_on(http_.home(), fetch(server->below({page}, query), decode));
  }

private:
  template <class T>
  task<result<T>> fetch(http::url address, T (*decode)(json::view)) {
    const auto answer = co_await http_.send({.address = std::move(address), .timeout = patience_});
    if (!answer)
      co_return answer.error();
    if (!answer->is_success())
      co_return failure{fault::unavailable, "it answers " + std::to_string(answer->status)};
    co_return json::decode(answer->body, decode);
  }

  http::client http_;
  duration patience_;
};

} // namespace troupe::cli
