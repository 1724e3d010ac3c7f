#include "adapters/cli/proxy_link.hpp"

#include "adapters/cli/status_client.hpp"
#include "adapters/json/writer.hpp"
#include "adapters/system/issuer.hpp"

namespace troupe::cli {
namespace {

constexpr duration patience = 3s;

json::value encode_backends(const std::set<oci::backend>& backends) {
  return json::array(backends, [](const auto& each) {
    return json::object{}.add("address", each.address).add("port", each.port);
  });
}

std::set<oci::backend> decode_backends(json::view list) {
  return map_to_set(list.items(), [](json::view each) {
    return oci::backend{each["address"].text(), each["port"].integer()};
  });
}

json::value encode_checks(const checks_by_port::value_type& entry) {
  const auto& [target, results] = entry;
  return json::object{}
      .add("namespace", target.service.ns)
      .add("service", target.service.name)
      .add("port", target.port)
      .add("passing", encode_backends(results.passing))
      .add("failing", encode_backends(results.failing));
}

proxy_state decode_state(json::view root) {
  proxy_state state;
  for (const auto& [name, generation] : root["generations"].members())
    state.loaded[name] = generation.wide_integer();
  for (const auto& each : root["checks"].items())
    state.checks[{{each["namespace"].text(), each["service"].text()}, each["port"].integer()}] = {
        decode_backends(each["passing"]), decode_backends(each["failing"])};
  for (const auto& port : root["unmarkedPorts"].items())
    state.unmarked_ports.insert(port.integer());
  for (const auto& [uid, why] : root["refusals"].members())
    state.refusals[uid] = why.text();
  return state;
}

class client final : public proxy_client {
public:
  client(const http::event_loop& loop, std::shared_ptr<cluster> api, const object_key& service_key)
      : pods_(loop, patience),
        api_(std::move(api)),
        dns_name_(service_key.name + "." + service_key.ns + ".svc") {}

  secret issue(const secret& present, wall_time now) override {
    return issue_certificate(present, dns_name_, now);
  }

  reply<shared<object>> store(const kind& type, shared<object> whole,
                              write_permit permit) override {
    return api_->store(type, std::move(whole), std::move(permit));
  }

  reply<proxy_state> ask(oci::backend status_address, shared<proxy_demand> demand) override {
    return pods_.get(status_address, "loaded", {{"loadBalancer", demand->meta.key.name}},
                     decode_state);
  }

private:
  status_client pods_;
  std::shared_ptr<cluster> api_;
  std::string dns_name_;
};

} // namespace

std::shared_ptr<proxy_client> make_proxy_client(const http::event_loop& loop,
                                                std::shared_ptr<cluster> api,
                                                const object_key& service_key) {
  return std::make_shared<client>(loop, std::move(api), service_key);
}

std::optional<http::response> answer_controller(const http::incoming_request& request,
                                                const loaded_debug_state& loaded,
                                                haproxy::engine& engine) {
  if (request.method != "GET" || request.path != "/loaded")
    return std::nullopt;
  const auto table =
      find_or(loaded.tables, request.parameter("loadBalancer"), share(proxy_table{}));
  const auto refusals = filtered(
      engine.refusals(), [&](const auto& each) { return table->holds.contains(each.first); });
  const auto body =
      json::object{}
          .add("generations", table->holds)
          .add("refusals", refusals)
          .add("checks", json::array(engine.checks_of(table->services), encode_checks))
          .add("unmarkedPorts", json::array(engine.unmarked_ports()));
  return http::response{200, {{"content-type", "application/json"}}, body.str()};
}

} // namespace troupe::cli
