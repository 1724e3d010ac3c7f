#include "adapters/cli/proxy_link.hpp"

#include "adapters/cli/replica.hpp"
#include "adapters/cli/status_client.hpp"
#include "adapters/json/writer.hpp"
#include "adapters/system/issuer.hpp"
#include "messages/base/differences.hpp"

namespace troupe::cli {
namespace {

constexpr duration patience = 3s;

/// Both ends forget an answer after so long, for its pod or its load balancer may have gone.
void forget_stale(auto& answers, instant now) {
  constexpr duration memory = 5min;
  std::erase_if(answers, [&](const auto& each) { return now - each.second.time > memory; });
}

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

json::object encode_target(const service_port& target) {
  return json::object{}
      .add("namespace", target.service.ns)
      .add("service", target.service.name)
      .add("port", target.port);
}

service_port decode_target(json::view each) {
  return {{each["namespace"].text(), each["service"].text()}, each["port"].integer()};
}

/// Adds the generations and the checks that are not in `before`, and says which of those have gone.
void add_changes(json::object& body, const told_state& before, const told_state& now) {
  generations loaded;
  std::vector<std::string> unloaded;
  if (before.table != now.table) {
    for (auto& name : differing_keys(before.table->holds, now.table->holds))
      if (const auto* const generation = find_or_null(now.table->holds, name))
        loaded[name] = *generation;
      else
        unloaded.push_back(std::move(name));
  }
  std::vector<json::value> checks;
  std::vector<json::value> unchecked;
  for (const auto& target : differing_keys(before.checks, now.checks))
    if (const auto* const results = find_or_null(now.checks, target))
      checks.emplace_back(encode_target(target)
                              .add("passing", encode_backends(*results->passing))
                              .add("failing", encode_backends(results->failing)));
    else
      unchecked.emplace_back(encode_target(target));
  body.add("generations", loaded)
      .add("goneGenerations", json::array(unloaded))
      .add("checks", json::array(checks))
      .add("goneChecks", json::array(unchecked));
}

/// A pod's answer. If `since` is not empty, it has only what differs from the answer of that
/// version.
struct state_update {
  std::string version;
  std::string since;
  proxy_state state;
  std::vector<std::string> gone_generations;
  std::vector<service_port> gone_checks;
};

state_update decode_update(json::view root) {
  state_update update{root["version"].text(), root["since"].text()};
  auto& state = update.state;
  for (const auto& [name, generation] : root["generations"].members())
    state.loaded.edit()[name] = generation.wide_integer();
  for (const auto& each : root["checks"].items())
    state.checks.edit()[decode_target(each)] = {decode_backends(each["passing"]),
                                                decode_backends(each["failing"])};
  for (const auto& port : root["unmarkedPorts"].items())
    state.unmarked_ports.insert(port.integer());
  for (const auto& [uid, why] : root["refusals"].members())
    state.refusals[uid] = why.text();
  for (const auto& name : root["goneGenerations"].items())
    update.gone_generations.push_back(name.text());
  update.gone_checks = map_to_vector(root["goneChecks"].items(), decode_target);
  return update;
}

void apply_update(state_update update, proxy_state& state) {
  for (const auto& name : update.gone_generations)
    state.loaded.edit().erase(name);
  for (const auto& target : update.gone_checks)
    state.checks.edit().erase(target);
  for (const auto& [name, generation] : *update.state.loaded)
    state.loaded.edit()[name] = generation;
  for (const auto& [target, results] : *update.state.checks)
    state.checks.edit()[target] = results;
  state.unmarked_ports = std::move(update.state.unmarked_ports);
  state.refusals = std::move(update.state.refusals);
}

class client final : public proxy_client {
public:
  client(const http::event_loop& loop, std::shared_ptr<cluster> api, const object_key& service_key)
      : home_(loop.home()),
        pods_(loop, patience),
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
    return run_on(home_, fetch_state(std::move(status_address), demand->meta.key.name));
  }

private:
  struct known_state {
    std::string version;
    proxy_state state;
    instant time;
  };

  /// The state is taken out meanwhile, so a question that overlaps or fails starts from nothing.
  task<result<proxy_state>> fetch_state(oci::backend pod, std::string load_balancer_id) {
    const std::pair key{pod, load_balancer_id};
    auto known = std::move(known_[key]);
    known_.erase(key);
    const http::parameters query{{"loadBalancer", load_balancer_id}, {"since", known.version}};
    auto update = co_await pods_.get(pod, "loaded", query, decode_update);
    if (!update)
      co_return update.error();
    if (update->since.empty())
      known.state = {};
    known.version = update->version;
    known.time = std::chrono::steady_clock::now();
    apply_update(std::move(*update), known.state);
    forget_stale(known_, known.time);
    co_return (known_[key] = std::move(known)).state;
  }

  std::shared_ptr<executor> home_;
  /// By the pod and the load balancer. Only `home_` uses it.
  std::map<std::pair<oci::backend, std::string>, known_state> known_;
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

std::optional<http::response> state_page::answer(const http::incoming_request& request,
                                                 const loaded_debug_state& loaded,
                                                 haproxy::engine& engine) {
  if (request.method != "GET" || request.path != "/loaded")
    return std::nullopt;
  const auto id = request.parameter("loadBalancer");
  told_state now{.version = fmt::format("{:x}", random_bits()),
                 .time = std::chrono::steady_clock::now()};
  now.table = find_or(loaded.tables, id, now.table);
  now.checks = engine.checks_of(now.table->services);
  const auto refusals = filtered(
      engine.refusals(), [&](const auto& each) { return now.table->holds.contains(each.first); });

  const told_state nothing;
  const auto* const last = find_or_null(told_, id);
  const auto& before =
      last != nullptr && last->version == request.parameter("since") ? *last : nothing;
  json::object body;
  body.add("version", now.version).add_unless_empty("since", before.version);
  add_changes(body, before, now);
  body.add("refusals", refusals).add("unmarkedPorts", json::array(engine.unmarked_ports()));

  forget_stale(told_, now.time);
  if (loaded.tables.contains(id))
    told_[id] = std::move(now);
  return http::response{200, {{"content-type", "application/json"}}, body.str()};
}

} // namespace troupe::cli
