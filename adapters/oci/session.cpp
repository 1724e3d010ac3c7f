#include "adapters/oci/session.hpp"

#include "adapters/oci/errors.hpp"
#include "adapters/oci/network_wire.hpp"

namespace troupe::oci {
namespace {

constexpr metric requests_total{metric::type::counter, "troupe_oci_requests_total",
                                "Requests to OCI, by HTTP status; none if there was no answer."};

/// The first OCID in the address: a load balancer's, its work request's, or a compartment's.
std::string subject_of(const http::url& address) {
  const auto& target = address.target;
  const auto start = target.find("ocid1.");
  return start == std::string::npos
             ? ""
             : target.substr(start, target.find_first_of("/?&", start) - start);
}

std::pair<work_request, std::string> decode_with_compartment(json::view source) {
  return {network::decode_work_request(source), source["compartmentId"].text()};
}

failure decode_error(json::view source) {
  return {fault::rejected, source["message"].text(), source["code"].text()};
}

} // namespace

task<result<load_balancer>> session::fetch_load_balancer(http::url address,
                                                         load_balancer (*decode)(json::view)) {
  const auto answer = co_await get(std::move(address));
  auto found = answer ? json::decode(answer->body, decode) : answer.error();
  if (!found)
    co_return found;
  // Taking some other document for an empty load balancer would plan from nothing.
  if (found->id.empty())
    co_return failure{fault::unavailable, "the answer is not a load balancer"};
  found->etag = answer->header("etag");
  co_return found;
}

task<result<std::string>> session::fetch_etag(http::url address) {
  const auto answer = co_await get(std::move(address));
  if (!answer)
    co_return answer.error();
  co_return answer->header("etag");
}

task<result<std::string>> session::fetch_health(const http::url& load_balancer,
                                                const backend_id& backend) {
  const auto name = backend.address + ":" + std::to_string(backend.port);
  return fetch(
      load_balancer.below({"backendSets", backend.backend_set, "backends", name, "health"}),
      +[](json::view health) { return health["status"].text("UNKNOWN"); });
}

task<result<health_summary>> session::fetch_health_summary(const http::url& load_balancer,
                                                           const std::string& backend_set) {
  return backend_set.empty() ? fetch(load_balancer.below({"health"}), decode_health_of_sets)
                             : fetch(load_balancer.below({"backendSets", backend_set, "health"}),
                                     decode_health_of_backends);
}

task<result<std::set<std::string>>> session::fetch_subnet_blocks(const std::string& id) {
  return fetch(options_.url_of(api_name::core).below({"subnets", id}), decode_subnet_blocks);
}

/// This is the Core Services API, on the Load Balancer's host. The POST changes nothing.
task<result<reserved_ip>> session::fetch_reserved_ip(std::string address, std::string subnet_id) {
  const failure unreserved{fault::not_found, "the address is not reserved"};
  if (!subnet_id.empty()) {
    const auto listed =
        co_await fetch_pages(options_.url_of(api_name::core).below({"privateIps"}),
                             {{"subnetId", subnet_id}, {"ipAddress", address}}, decode_reserved_ip);
    if (!listed || listed->empty() || listed->front().id.empty())
      co_return listed ? unreserved : listed.error();
    co_return listed->front();
  }
  http::request sent{
      .method = "POST",
      .address = options_.url_of(api_name::core).below({"publicIps", "actions", "getByIpAddress"}),
      .body = json::object{}.add("ipAddress", address).str()};
  const auto answer = co_await send(std::move(sent));
  auto found = answer ? json::decode(answer->body, decode_reserved_ip) : answer.error();
  if (found && found->id.empty())
    co_return unreserved;
  co_return found;
}

task<result<work_request>> session::fetch_work_request(http::url address, std::string member,
                                                       bool names_compartment) {
  auto found = co_await fetch(address, decode_with_compartment);
  if (!found)
    co_return found.error();
  auto request = found->first;
  if (request.state != work_request::progress::failed)
    co_return request;
  const auto errors = co_await fetch_pages(
      address.below({"errors"}), {{"compartmentId", names_compartment ? found->second : ""}},
      decode_error, member);
  request.error_message = "OCI gives no reason";
  if (errors && !errors->empty()) {
    request.error_code = errors->front().code;
    request.error_message = errors->front().message;
  }
  co_return request;
}

task<result<http::response>> session::send_write(const http::url& base, api_call call,
                                                 write_guard guard) {
  http::request sent{.method = call.method,
                     .address = base.below(call.path),
                     .body = call.body,
                     .permit = guard.permit};
  if (!guard.etag.empty())
    sent.headers["if-match"] = guard.etag;
  if (sent.has_body() && !guard.retry_token.empty())
    sent.headers["opc-retry-token"] = guard.retry_token;
  return send(std::move(sent));
}

task<result<std::string>> session::mutate(http::url base, api_call call, write_guard guard) {
  const auto answer = co_await send_write(base, std::move(call), std::move(guard));
  if (!answer)
    co_return answer.error();
  if (auto id = answer->header("opc-work-request-id"); !id.empty())
    co_return id;
  co_return failure{fault::unavailable, "the answer names no work request", "",
                    answer->header("opc-request-id")};
}

/// A 401 took no effect, so the request is sent once more, with credentials fetched anew.
task<result<http::response>> session::send(http::request sent) {
  sent.tls = options_.tls;
  sent.timeout = options_.timeout;
  sent.headers["user-agent"] = options_.user_agent;
  sent.headers["accept"] = "application/json";
  for (bool is_repeat = false;; is_repeat = true) {
    std::ignore = co_await limiter_.admit(subject_of(sent.address));
    const auto key = co_await keys_.get();
    if (!key)
      co_return failure{fault::denied, "no credentials: " + to_string(key.error())};
    sign(sent, *key, http_date(std::chrono::system_clock::now()));
    auto answer = co_await http_.send(sent);
    count(sent, answer);
    if (!answer || answer->is_success())
      co_return answer;
    if (answer->status != 401 || is_repeat)
      co_return failure_from(*answer);
    keys_.expire();
  }
}

void session::count(const http::request& sent, const result<http::response>& answer) const {
  if (options_.meter && !answer.failed_with(fault::not_leader))
    options_.meter->record(
        requests_total,
        {{"method", sent.method}, {"code", answer ? std::to_string(answer->status) : "none"}}, 1);
}

} // namespace troupe::oci
