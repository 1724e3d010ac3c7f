#include "adapters/doctor/kubernetes_reader.hpp"

#include "adapters/http/blocking.hpp"

namespace troupe::doctor {
namespace {

/// Someone is waiting, and an API server that is this slow is itself the finding.
constexpr duration read_timeout = 10s;

} // namespace

result<std::unique_ptr<kubernetes_reader>> kubernetes_reader::connect(const kubernetes::access& how,
                                                                      std::string user_agent) {
  auto source = kubernetes::identity_source(how);
  if (!source)
    return source.error();
  return std::make_unique<kubernetes_reader>(how, std::move(*source), std::move(user_agent));
}

kubernetes_reader::kubernetes_reader(const kubernetes::access& how,
                                     http::renewing<kubernetes::identity>::fetch_function source,
                                     std::string user_agent)
    : api_(loop_, how, std::move(source)), user_agent_(std::move(user_agent)) {}

result<json::document> kubernetes_reader::get(const path& where, const http::parameters& query) {
  return get_each(where, {query}).front();
}

std::vector<result<json::document>>
kubernetes_reader::get_each(const path& where, const std::vector<http::parameters>& queries) {
  return finish(map_to_vector(queries, [&](const http::parameters& query) {
    return start({.address = server().below(where, query), .timeout = read_timeout});
  }));
}

std::vector<result<json::document>>
kubernetes_reader::review(const path& where, const std::vector<json::object>& reviews) {
  // Most of many wait their turn, and that counts.
  const auto timeout = read_timeout + reviews.size() * 20ms;
  return finish(map_to_vector(reviews, [&](const json::object& each) {
    return start({.method = "POST",
                  .address = server().below(where),
                  .headers = {{"content-type", "application/json"}},
                  .body = each.str(),
                  .timeout = timeout});
  }));
}

reply<http::response> kubernetes_reader::start(http::request sent) {
  sent.headers["user-agent"] = user_agent_;
  return run_on(api_.home(), api_.send(std::move(sent)));
}

std::vector<result<json::document>>
kubernetes_reader::finish(const std::vector<reply<http::response>>& pending) {
  return map_to_vector(pending, [&](const auto& each) {
    const auto answer = http::wait_for(loop_, each);
    return answer ? json::document::parse(answer->body) : answer.error();
  });
}

} // namespace troupe::doctor
