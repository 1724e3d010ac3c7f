#include "test/actors/world/fake_proxy.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/observed/oci_listeners.hpp"
#include "messages/boards/fleet_report.hpp"
#include "messages/kinds/endpoint_slice.hpp"

#include <algorithm>

namespace troupe::test {
namespace {

const std::string default_set = rules::names{}.default_set();
const std::string listener_name = rules::names{}.for_port(80);

} // namespace

reply<done> fake_engine::load(proxy_plan next) {
  if (refuses)
    return {failure{fault::rejected, "a bad configuration"}};
  plan = std::move(next);
  first = first.value_or(plan);
  return {done{}};
}

/// What it issues stands in for PEM, and is numbered.
class fake_proxy::client final : public proxy_client {
public:
  client(fake_proxy& proxy, std::string replica) : proxy_(proxy), replica_(std::move(replica)) {}

  secret issue(const secret& present, wall_time now) override {
    const auto number = std::to_string(++proxy_.issued_);
    auto fresh = present;
    if (fresh.authorities.pem.empty())
      fresh.authorities = {"authority " + number + ";", ""};
    fresh.authority_key = secret_text{"key"};
    fresh.keys = {"certificate " + number, secret_text{"key"}, {}, now + 90 * 24h};
    return fresh;
  }

  reply<shared<object>> store(const kind& type, shared<object> whole,
                              write_permit permit) override {
    return proxy_.home_.kubernetes.link_for(replica_)->store(type, std::move(whole), permit);
  }

  reply<proxy_state> ask(oci::backend pod, shared<proxy_demand> demand) override {
    return proxy_.home_.wire.send<proxy_state>(
        {replica_, "proxy", "ask " + pod.address}, {}, [&proxy = proxy_, pod, demand] {
          return proxy.state_of(pod.address, demand->meta.key.name);
        });
  }

private:
  fake_proxy& proxy_;
  std::string replica_;
};

fake_proxy::fake_proxy(shop& home) : home_(home) {
  home.add_service(key.name, 0);
  home.kubernetes.edit<service>(key, [](service& changed) {
    changed.ports = {{proxy_traffic_port, 443}, {proxy_status_port, 8080}};
  });
  home.kubernetes.edit<endpoint_slice>(key, [](endpoint_slice& changed) {
    changed.ports = {{proxy_traffic_port, 8443}, {proxy_status_port, 8080}};
  });
  home.adjust = [this](gateway_options& options, const std::string& replica) {
    options.fallback = key;
    options.proxy = std::make_shared<client>(*this, replica);
    options.mark_key = secret_text{replica};
  };
}

replica& fake_proxy::start_pod(const std::string& address) {
  const auto for_controller =
      std::exchange(home_.equip, [&](runtime_options& options, const auto&) {
        options.election_api = nullptr;
        add_proxy(options,
                  {.controller_name = shop::controller_name,
                   .naming = rules::names{},
                   .other_controllers = {{shop::network_controller_name, balancer::network}},
                   .fallback = key},
                  engines[address] = std::make_shared<fake_engine>());
      });
  auto& started = home_.start();
  home_.equip = for_controller;
  processes_[address] = &started;
  follow_secret(address);
  return started;
}

/// As a kubelet does: late, and leaving the files as they are while the Secret is gone.
void fake_proxy::follow_secret(const std::string& address) {
  if (const auto stored = home_.kubernetes.find<secret>(key);
      stored && !stored->authorities.pem.empty())
    authorities_[address] = stored->authorities.pem;
  if (engines.contains(address))
    home_.time.after(authorities_.contains(address) ? 1min : 1s,
                     [this, address] { follow_secret(address); });
}

deployment& fake_proxy::deploy() {
  pods_.emplace(home_, key.name, deployment::protected_pods);
  pods_->on_start = [this](const std::string& address) { start_pod(address); };
  pods_->on_stop = [this](const std::string& address) {
    home_.kill(*processes_.at(address));
    engines.erase(address);
  };
  pods_->is_up = [this](const std::string& address) {
    return engines.at(address)->first && authorities_.contains(address);
  };
  pods_->lingers = [this](const std::string& address) {
    const auto readers = processes_.at(address)->tree().actors().of_kind(grant_list_actor_kind);
    const auto shown = readers.empty() ? nullptr : readers.front().showing<addresses_debug_state>();
    return shown && shown->in_use.contains(address);
  };
  return *pods_;
}

proxy_state fake_proxy::state_of(const std::string& address,
                                 const std::string& load_balancer_id) const {
  if (!engines.contains(address) || !engines.at(address)->plan.tables.contains(load_balancer_id))
    return {};
  const auto& plan = engines.at(address)->plan;
  proxy_state state{plan.tables.at(load_balancer_id)->holds};
  state.refusals = engines.at(address)->refusals;
  for (const auto& [name, report] : plan.services) {
    for (const auto& [port, pods] : report->ready) {
      auto& results = state.checks.edit()[{name, port.number}];
      for (const auto& each : pods)
        (is_alive(each.address) && reaches(each.address) ? results.passing.edit() : results.failing)
            .insert(each);
    }
  }
  return state;
}

std::string fake_proxy::failure_in(const std::string& load_balancer_id,
                                   const std::string& route_name) const {
  const auto& machine = home_.oci.at(load_balancer_id);
  const auto& config = machine.config;
  if (!config.listeners.contains(listener_name))
    return "nothing listens";
  const auto path = "/" + route_name;
  const auto& listener = config.listeners.at(listener_name);
  const auto& rules = find_or_empty(config.policies, listener.routing_policy).rules;
  const auto rule = std::ranges::find(rules, "all(http.request.url.path eq '" + path + "')",
                                      &oci::routing_rule::condition);
  const auto& set = config.backend_sets.at(rule == rules.end() ? listener.default_backend_set
                                                               : rule->backend_set);
  const bool is_to_proxy = set.name == listener.default_backend_set;
  const auto backends = active_backends(set.backends);
  for (const auto& each : backends) {
    if (home_.oci.health(load_balancer_id, {set.name, each.address, each.port}) == "CRITICAL")
      return "OCI cannot reach " + each.address;
    if (!is_to_proxy && !is_alive(each.address))
      return "OCI sends to " + each.address + ", which has gone";
    if (const auto why = is_to_proxy ? failure_at_pod(each, machine, path) : ""; !why.empty())
      return each.address + " " + why;
  }
  return backends.empty() ? set.name + " is empty" : "";
}

std::set<std::string> fake_proxy::chains_on(const std::string& load_balancer_id, int port) const {
  const auto& config = home_.oci.at(load_balancer_id).config;
  const auto& listener = find_or_empty(config.listeners, rules::names{}.for_port(port));
  if (listener.proxy_protocol == 0)
    return {home_.oci.presenting(load_balancer_id, port, "")};
  std::set<std::string> chains;
  for (const auto& pod :
       active_backends(config.backend_sets.at(listener.default_backend_set).backends)) {
    const auto* const served = port_at(pod.address, load_balancer_id, port);
    const auto pem = served != nullptr && served->target_port == pod.port
                         ? served->certificates.at("").reveal()
                         : "";
    chains.insert(pem.substr(0, pem.find("private key")));
  }
  return chains.empty() ? std::set<std::string>{""} : chains;
}

const proxy_port* fake_proxy::port_at(const std::string& address,
                                      const std::string& load_balancer_id, int port) const {
  if (!engines.contains(address) || !engines.at(address)->plan.tables.contains(load_balancer_id))
    return nullptr;
  return find_or_null(engines.at(address)->plan.tables.at(load_balancer_id)->ports, port);
}

std::string fake_proxy::why_turned_away(const oci::backend& pod, const proxy_port& served,
                                        const oci::configuration& config) const {
  const auto& listener = config.listeners.at(listener_name);
  if (listener.proxy_protocol > 0)
    return served.target_port == pod.port ? "" : "does not listen there";
  const auto& bundle =
      config.certificates.at(config.backend_sets.at(default_set).tls.value().certificate_name);
  if (bundle.authorities.find(authorities_.at(pod.address)) == std::string::npos)
    return "is not trusted";
  const auto edits = rules::rules_of(listener, config).header_edits;
  if (edits.empty() || !served.marks.contains(rules::digest_of_mark(edits.begin()->value.value())))
    return "does not believe the mark";
  return "";
}

std::string fake_proxy::failure_at_pod(const oci::backend& pod, const oci::load_balancer& machine,
                                       const std::string& path) const {
  const auto* const served = port_at(pod.address, machine.id, 80);
  if (served == nullptr)
    return "has gone, or has no table";
  if (auto why = why_turned_away(pod, *served, machine.config); !why.empty())
    return why;
  const auto& plan = engines.at(pod.address)->plan;
  const auto& entries = served->entries;
  const auto entry =
      std::ranges::find(entries, path, [](const auto& each) { return each.match.path; });
  if (entry == entries.end())
    return "has no such route";
  // The proxy tries another pod if one refuses the connection.
  const auto& target = entry->rule->backends.at(0).destination.value().target;
  const auto& pods = plan.services.at(target.service)->ready.at(target.key());
  return std::ranges::any_of(
             pods,
             [&](const auto& each) { return is_alive(each.address) && reaches(each.address); })
             ? ""
             : "reaches no pod";
}

} // namespace troupe::test
