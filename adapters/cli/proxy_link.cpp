#include "adapters/cli/proxy_link.hpp"

#include "adapters/http/client.hpp"
#include "adapters/json/reader.hpp"
#include "adapters/json/writer.hpp"
#include "adapters/system/issuer.hpp"

namespace troupe::cli {
namespace {

constexpr duration patience = 3s;

generations decode_generations(json::view root) {
  generations loaded;
  for (const auto& [name, generation] : root["generations"].members())
    loaded[name] = generation.wide_integer();
  return loaded;
}

class keeper final : public proxy_keeper {
public:
  keeper(const http::event_loop& loop, std::shared_ptr<cluster> api, const object_key& service_key)
      : http_(loop, {}),
        api_(std::move(api)),
        dns_name_(service_key.name + "." + service_key.ns + ".svc") {}

  secret issue(const secret& present, wall_time now) override {
    return issue_certificate(present, dns_name_, now);
  }

  reply<shared<object>> store(secret whole, write_permit permit) override {
    return api_->store(secret::type, share(std::move(whole)), std::move(permit));
  }

  reply<generations> ask(oci::backend status_address, std::string load_balancer_id,
                         const generations& /*wanted*/) override {
    const auto server = http::url::parse(
        "http://"
        + http::join_host_and_port(status_address.address, std::to_string(status_address.port)));
    if (!server)
      return {server.error()};
    return run_on(http_.home(),
                  fetch(server->below({"loaded"}, {{"loadBalancer", load_balancer_id}})));
  }

private:
  task<result<generations>> fetch(http::url address) {
    auto sending = http_.send({.address = std::move(address), .timeout = patience});
    const auto answer = co_await sending;
    if (!answer)
      co_return answer.error();
    if (!answer->is_success())
      co_return failure{fault::unavailable, "it answers " + std::to_string(answer->status)};
    co_return json::decode(answer->body, decode_generations);
  }

  http::client http_;
  std::shared_ptr<cluster> api_;
  std::string dns_name_;
};

} // namespace

std::shared_ptr<proxy_keeper> make_keeper(const http::event_loop& loop,
                                          std::shared_ptr<cluster> api,
                                          const object_key& service_key) {
  return std::make_shared<keeper>(loop, std::move(api), service_key);
}

std::optional<http::response> answer_keeper(const http::incoming_request& request,
                                            const loaded_exhibit& loaded) {
  if (request.method != "GET" || request.path != "/loaded")
    return std::nullopt;
  const auto table = loaded.tables.find(request.parameter("loadBalancer"));
  const auto body = json::object{}.add(
      "generations", table == loaded.tables.end() ? generations{} : table->second->holds);
  return http::response{200, {{"content-type", "application/json"}}, body.str()};
}

} // namespace troupe::cli
