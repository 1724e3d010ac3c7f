#include "adapters/oci/api_client.hpp"

#include "adapters/http/client.hpp"
#include "adapters/oci/wire.hpp"

namespace troupe::oci {
namespace {

/// Ends a list whose pages never do.
constexpr int most_pages = 10'000;

constexpr metric requests_total{metric::type::counter, "troupe_oci_requests_total",
                                "Requests to OCI, by HTTP status; none if there was no answer."};

class api_client final : public cloud {
public:
  api_client(const http::event_loop& loop, client_options options)
      : options_(std::move(options)),
        base_(options_.endpoint.below({"20170115"})),
        http_(loop, {.proxies = options_.proxies}),
        keys_(loop.home(), options_.keys) {}

  reply<load_balancer> get(std::string id) override {
    return run_on(http_.home(), fetch_load_balancer(std::move(id)));
  }

  reply<std::vector<load_balancer>> list(std::string compartment_id) override {
    return run_on(http_.home(), fetch_pages(base_.below({"loadBalancers"}), compartment_id,
                                            decode_load_balancer));
  }

  reply<reserved_ip> find_reserved_ip(std::string address) override {
    return run_on(http_.home(), fetch_reserved_ip(std::move(address)));
  }

  reply<std::string> create(new_load_balancer wanted, write_guard guard) override {
    return run_on(http_.home(), mutate(to_call(wanted), std::move(guard)));
  }

  reply<std::string> apply(std::string id, write change, write_guard guard) override {
    return run_on(http_.home(), mutate(to_call(id, change, secrets::included), std::move(guard)));
  }

  reply<work_request> get_work_request(std::string id) override {
    return run_on(http_.home(), fetch_work_request(std::move(id)));
  }

  reply<std::vector<work_request>> list_work_requests(std::string load_balancer_id) override {
    const auto address = base_.below({"loadBalancers", load_balancer_id, "workRequests"});
    return run_on(http_.home(), fetch_pages(address, "", decode_work_request));
  }

private:
  task<result<load_balancer>> fetch_load_balancer(std::string id) {
    auto sending = fetch(base_.below({"loadBalancers", id}));
    const auto answer = co_await sending;
    auto found = answer ? json::decode(answer->body, decode_load_balancer) : answer.error();
    if (!found)
      co_return found;
    // Taking some other document for an empty load balancer would plan from nothing.
    if (found->id.empty())
      co_return failure{fault::unavailable, "the answer is not a load balancer"};
    found->etag = answer->header("etag");
    co_return found;
  }

  /// This is the Core Services API, on the same host. It is a POST, but changes nothing.
  task<result<reserved_ip>> fetch_reserved_ip(std::string address) {
    http::request sent{
        .method = "POST",
        .address = options_.endpoint.below({"20160918", "publicIps", "actions", "getByIpAddress"}),
        .body = json::object{}.add("ipAddress", address).str()};
    auto sending = send(std::move(sent));
    const auto answer = co_await sending;
    auto found = answer ? json::decode(answer->body, decode_reserved_ip) : answer.error();
    if (found && found->id.empty())
      co_return failure{fault::not_found, "the address is not reserved"};
    co_return found;
  }

  task<result<work_request>> fetch_work_request(std::string id) {
    auto sending = fetch(base_.below({"loadBalancerWorkRequests", id}));
    const auto answer = co_await sending;
    co_return answer ? json::decode(answer->body, decode_work_request) : answer.error();
  }

  /// A page may be empty and still not be the last.
  template <class T>
  task<result<std::vector<T>>> fetch_pages(http::url collection, std::string compartment_id,
                                           T (*decode_item)(json::view)) {
    std::vector<T> all;
    std::string token;
    for (int pages = 0; pages < most_pages; ++pages) {
      auto sending =
          fetch(collection.below({}, {{"compartmentId", compartment_id}, {"page", token}}));
      const auto answer = co_await sending;
      if (!answer)
        co_return answer.error();
      auto page =
          json::decode(answer->body, [&](json::view items) { return items.each(decode_item); });
      if (!page)
        co_return page;
      std::ranges::move(*page, std::back_inserter(all));
      token = answer->header("opc-next-page");
      if (token.empty())
        co_return all;
    }
    co_return failure{fault::unavailable, "the list has more than the limit of 10,000 pages"};
  }

  task<result<std::string>> mutate(api_call call, write_guard guard) {
    http::request sent{.method = call.method,
                       .address = base_.below(call.path),
                       .body = call.body,
                       .permit = guard.permit};
    if (!guard.etag.empty())
      sent.headers["if-match"] = guard.etag;
    if (sent.has_body())
      sent.headers["opc-retry-token"] = guard.retry_token;
    auto sending = send(std::move(sent));
    const auto answer = co_await sending;
    if (!answer)
      co_return answer.error();
    if (auto id = answer->header("opc-work-request-id"); !id.empty())
      co_return id;
    co_return failure{fault::unavailable, "the answer names no work request", "",
                      answer->header("opc-request-id")};
  }

  task<result<http::response>> fetch(http::url address) {
    return send({.address = std::move(address)});
  }

  /// A 401 took no effect, so the request is sent once more, with credentials fetched anew.
  task<result<http::response>> send(http::request sent) {
    sent.tls = options_.tls;
    sent.headers["user-agent"] = options_.user_agent;
    sent.headers["accept"] = "application/json";
    for (bool is_repeat = false;; is_repeat = true) {
      auto finding_key = keys_.get();
      const auto key = co_await finding_key;
      if (!key)
        co_return failure{fault::denied, "no credentials: " + to_string(key.error())};
      sign(sent, *key, http_date(std::chrono::system_clock::now()));
      auto sending = http_.send(sent);
      auto answer = co_await sending;
      count(sent, answer);
      if (!answer || answer->is_success())
        co_return answer;
      if (answer->status != 401 || is_repeat)
        co_return failure_from(*answer);
      keys_.expire();
    }
  }

  void count(const http::request& sent, const result<http::response>& answer) const {
    if (options_.meter && !answer.failed_with(fault::not_leader))
      options_.meter->record(
          requests_total,
          {{"method", sent.method}, {"code", answer ? std::to_string(answer->status) : "none"}}, 1);
  }

  client_options options_;
  http::url base_;
  http::client http_;
  http::renewing<signing_key> keys_;
};

} // namespace

std::shared_ptr<cloud> make_client(const http::event_loop& loop, client_options options) {
  return std::make_shared<api_client>(loop, std::move(options));
}

failure failure_from(const http::response& answer) {
  failure why;
  // A proxy's error page is not JSON, and leaves only the status to go by.
  std::ignore = json::read(answer.body, [&](json::view error) {
    why = {.message = error["message"].text(), .code = error["code"].text()};
  });
  why.kind = http::fault_of(answer.status);
  why.request_id = answer.header("opc-request-id");
  if (why.message.empty())
    why.message = "OCI answered " + std::to_string(answer.status);
  return why;
}

} // namespace troupe::oci
