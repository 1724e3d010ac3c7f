#include "test/actors/world/fake_cloud.hpp"

#include "actors/rules/core/reachability.hpp"
#include "test/actors/world/oci_checks.hpp"

#include <algorithm>

namespace troupe::test {
namespace {

using verb = oci::write::verb;
using progress = oci::work_request::progress;

const failure unknown{fault::not_found, "not found", "NotAuthorizedOrNotFound"};

bool destroys(const oci::write& change) {
  return std::holds_alternative<oci::whole_load_balancer>(change.part);
}

void carry_out(const oci::write& change, oci::load_balancer& state) {
  if (const auto* given = std::get_if<oci::free_form_tags>(&change.part))
    state.tags = given->values;
  std::visit(write_applier{state.config, change.action}, change.part);
  if (destroys(change))
    state.state = oci::lifecycle::deleted;
}

std::string why_refused(const oci::new_load_balancer& wanted, const oci::limits& limits) {
  if (!wanted.children.policies.empty())
    return "it cannot be given a routing policy";
  return oci_checks{wanted.children,
                    wanted.type == balancer::network ? oci::network_limits : limits}
      .first_violation();
}

} // namespace

class fake_cloud::link final : public oci::cloud {
public:
  link(fake_cloud& server, std::string replica, balancer type)
      : server_(server), replica_(std::move(replica)), type_(type) {}

  reply<oci::load_balancer> get(std::string id) override {
    return send<oci::load_balancer>(
        "read load balancer", {}, [&server = server_, id, type = type_] {
          return server.machines_.contains(id) && balancer_of(id) == type
                     ? result<oci::load_balancer>{server.at(id)}
                     : unknown;
        });
  }

  reply<std::vector<oci::load_balancer>> list(std::string /*compartment_id*/) override {
    return send<std::vector<oci::load_balancer>>(
        "list load balancers", {}, [&server = server_, type = type_] {
          std::vector<oci::load_balancer> listed;
          for (const auto& [id, each] : server.machines_)
            if (balancer_of(id) == type && each.listed_from <= server.wire_.time.now())
              listed.push_back(each.state);
          return listed;
        });
  }

  reply<oci::reserved_ip> find_reserved_ip(std::string address,
                                           std::string /*subnet_id*/) override {
    return send<oci::reserved_ip>("find reserved IP", {}, [&server = server_, address] {
      const auto found = server.reserved_ips.find(address);
      return found == server.reserved_ips.end() ? result<oci::reserved_ip>{unknown} : found->second;
    });
  }

  reply<std::string> get_health(std::string id, oci::backend_id backend) override {
    return send<std::string>("read health", {}, [&server = server_, id, backend] {
      return server.health_of(id, backend);
    });
  }

  reply<oci::health_summary> get_health_summary(std::string id, std::string backend_set) override {
    return send<oci::health_summary>("summarise health", {}, [&server = server_, id, backend_set] {
      return server.summary_of(id, backend_set);
    });
  }

  reply<std::set<std::string>> get_subnet_blocks(std::string /*subnet_id*/) override {
    return send<std::set<std::string>>("read subnet", {}, [] { return std::set{subnet_block}; });
  }

  reply<std::string> create(oci::new_load_balancer wanted, oci::write_guard guard) override {
    return send<std::string>("create load balancer", guard.permit,
                             [&server = server_, wanted, token = guard.retry_token] {
                               return server.create(wanted, token);
                             });
  }

  reply<std::string> apply(std::string id, oci::write change, oci::write_guard guard) override {
    return send<std::string>(
        to_string(change), guard.permit,
        [&server = server_, id, change, etag = guard.etag, token = guard.retry_token] {
          return server.apply(id, change, etag, token);
        });
  }

  reply<oci::work_request> get_work_request(std::string id) override {
    return send<oci::work_request>("poll work request", {},
                                   [&server = server_, id] { return server.requests_.at(id); });
  }

  reply<std::vector<oci::work_request>> list_work_requests(std::string id) override {
    using request_list = std::vector<oci::work_request>;
    // As in the adapter: that service cannot list them for one load balancer.
    if (type_ == balancer::network)
      return {request_list{}};
    return send<request_list>("list work requests", {},
                              [&server = server_, id]() -> result<request_list> {
                                if (!server.machines_.contains(id))
                                  return unknown;
                                request_list listed;
                                for (const auto& request : server.machines_.at(id).requests)
                                  listed.push_back(server.requests_.at(request));
                                return listed;
                              });
  }

private:
  template <class T>
  reply<T> send(std::string what, std::optional<write_permit> permit,
                std::function<result<T>()> serve) {
    const call sent{replica_, "oci", std::move(what), permit.has_value()};
    return server_.wire_.send<T>(sent, std::move(permit), std::move(serve));
  }

  fake_cloud& server_;
  std::string replica_;
  balancer type_;
};

std::shared_ptr<oci::cloud> fake_cloud::link_for(const std::string& replica, balancer type) {
  return std::make_shared<link>(*this, replica, type);
}

std::string fake_cloud::add(oci::configuration config, balancer type) {
  const auto number = std::to_string(machines_.size() + 1);
  auto id =
      (type == balancer::network ? "ocid1.networkloadbalancer." : "ocid1.loadbalancer.") + number;
  config.groups = config.groups.value_or(oci::security_groups{});
  machines_[id].state = {.id = id,
                         .etag = "0",
                         .addresses = {"192.0.2." + number},
                         .config = std::move(config),
                         .subnet_ids = {"ocid1.subnet.shop"}};
  return id;
}

void fake_cloud::tamper(const std::string& id,
                        const std::function<void(oci::load_balancer&)>& change) {
  auto& state = machines_.at(id).state;
  change(state);
  state.etag = std::to_string(++revision);
}

std::vector<oci::load_balancer> fake_cloud::live() const {
  std::vector<oci::load_balancer> found;
  for (const auto& [id, each] : machines_)
    if (each.state.state != oci::lifecycle::deleted)
      found.push_back(each.state);
  return found;
}

std::set<std::string> fake_cloud::serving(const std::string& id, int port,
                                          const std::string& path) const {
  const auto& config = at(id).config;
  std::set<std::string> addresses;
  for (const auto& [name, listener] : config.listeners) {
    if (listener.port != port || listener.routing_policy.empty())
      continue;
    const auto& rules = config.policies.at(listener.routing_policy).rules;
    const auto rule = std::ranges::find(rules, "all(http.request.url.path eq '" + path + "')",
                                        &oci::routing_rule::condition);
    if (rule != rules.end())
      for (const auto& each : config.backend_sets.at(rule->backend_set).backends)
        addresses.insert(each.address);
  }
  return addresses;
}

std::string fake_cloud::presenting(const std::string& id, int port, const std::string& host) const {
  const auto& config = at(id).config;
  const auto* listener = listener_meeting(config, port, host);
  return listener != nullptr && listener->tls
             ? config.certificates.at(listener->tls->certificate_name).chain
             : "";
}

result<std::string> fake_cloud::health_of(const std::string& id,
                                          const oci::backend_id& backend) const {
  const auto& sets = at(id).config.backend_sets;
  const auto set = sets.find(backend.backend_set);
  const auto is_it = [&](const oci::backend& each) {
    return each.address == backend.address && each.port == backend.port;
  };
  if (set == sets.end() || std::ranges::none_of(set->second.backends, is_it))
    return unknown;
  return health(id, backend);
}

result<oci::health_summary> fake_cloud::summary_of(const std::string& id,
                                                   const std::string& set_name) const {
  const auto& config = at(id).config;
  if (!set_name.empty() && !config.backend_sets.contains(set_name))
    return unknown;
  oci::health_summary summary;
  for (const auto& [name, set] : config.backend_sets) {
    if (!set_name.empty() && name != set_name)
      continue;
    summary.total += set_name.empty() ? 1 : set.backends.size();
    for (const auto& each : set.backends)
      if (const auto found = rules::is_reached(config, name)
                                 ? health(id, {name, each.address, each.port})
                                 : "UNKNOWN";
          found != oci::healthy)
        (found == "CRITICAL" ? summary.critical : summary.unknown)
            .insert(set_name.empty() ? name : each.address + ":" + std::to_string(each.port));
  }
  return summary;
}

result<std::string> fake_cloud::create(const oci::new_load_balancer& wanted,
                                       const std::string& token) {
  if (requests_by_token_.contains(token)) {
    if (children_by_token_.at(token) == wanted.children
        || changed_repeat == repeat::gets_first_answer)
      return requests_by_token_.at(token);
    if (changed_repeat == repeat::is_refused)
      return failure{fault::conflict, "the token was used for another request", "Conflict"};
  }
  if (const auto why = why_refused(wanted, limits); !why.empty()) {
    violations.push_back("cannot create the load balancer: " + why);
    return failure{fault::rejected, why, "InvalidParameter"};
  }
  if (refuses_children && !wanted.is_bare())
    return failure{fault::rejected, "it takes no children", "InvalidParameter"};
  children_by_token_[token] = wanted.children;
  auto config = wanted.children;
  config.shape = wanted.shape;
  config.groups = wanted.groups;
  const auto id = add(std::move(config), wanted.type);
  machines_.at(id).listed_from = wire_.time.now() + list_lag;
  tamper(id, [&](oci::load_balancer& state) {
    state.tags = wanted.tags;
    state.display_name = wanted.display_name;
    state.is_private = wanted.is_private;
    state.subnet_ids = {wanted.subnet_ids.begin(), wanted.subnet_ids.end()};
    state.reserved_ip_ids = {wanted.reserved_ip_ids.begin(), wanted.reserved_ip_ids.end()};
    for (auto& [address, reserved] : reserved_ips) {
      if (std::ranges::count(wanted.reserved_ip_ids, reserved.id) == 0)
        continue;
      state.addresses = {address};
      reserved.is_in_use = true;
    }
    state.state = oci::lifecycle::creating;
  });
  const bool is_doomed = dooms(nullptr);
  return begin_work(id, token, write_time * 3, is_doomed, [is_doomed](oci::load_balancer& state) {
    state.state = is_doomed ? oci::lifecycle::failed : oci::lifecycle::active;
  });
}

result<std::string> fake_cloud::apply(const std::string& id, const oci::write& change,
                                      const std::string& etag, const std::string& token) {
  if (change.action != verb::remove && requests_by_token_.contains(token))
    return requests_by_token_.at(token);
  if (!machines_.contains(id) || at(id).state == oci::lifecycle::deleted)
    return unknown;
  if (is_busy(machines_.at(id)))
    violations.push_back("a second write in flight on " + id + ": " + to_string(change));
  if (etag.empty() || token.empty())
    violations.push_back("a write with no if-match or retry token: " + to_string(change));
  if (at(id).state == oci::lifecycle::updating)
    return failure{fault::conflict, "it is being updated", "Conflict"};
  if (etag != at(id).etag)
    return failure{fault::conflict, "the ETag is stale", "NoEtagMatch"};

  auto after = at(id).config;
  const bool is_network = balancer_of(id) == balancer::network;
  auto violation = apply_and_check(change, after, is_network ? oci::network_limits : limits);
  const auto* const tags = std::get_if<oci::free_form_tags>(&change.part);
  if (tags != nullptr ? tags->values == at(id).tags : !destroys(change) && after == at(id).config)
    violation = "it changes nothing";
  if (!violation.empty()) {
    violations.push_back("cannot " + to_string(change) + ": " + violation);
    return failure{fault::rejected, violation, "InvalidParameter"};
  }
  const bool is_doomed = dooms(&change);
  if (is_network)
    tamper(id, [](oci::load_balancer& state) { state.state = oci::lifecycle::updating; });
  return begin_work(id, token, write_time, is_doomed, [=](oci::load_balancer& state) {
    if (is_network)
      state.state = is_doomed ? oci::lifecycle::failed : oci::lifecycle::active;
    if (!is_doomed)
      carry_out(change, state);
  });
}

std::string fake_cloud::begin_work(const std::string& id, const std::string& token, duration time,
                                   bool is_doomed,
                                   std::function<void(oci::load_balancer&)> conclude) {
  auto request = "work-" + std::to_string(requests_.size() + 1);
  requests_[request] = {request, id};
  requests_by_token_[token] = request;
  machines_.at(id).requests.push_back(request);
  wire_.time.after(time, [this, id, request, is_doomed, conclude = std::move(conclude)] {
    tamper(id, conclude);
    requests_[request] =
        is_doomed ? oci::work_request{request, id, progress::failed, "BAD_INPUT", "doomed"}
                  : oci::work_request{request, id, progress::succeeded};
  });
  return request;
}

bool fake_cloud::is_busy(const machine& each) const {
  return std::ranges::any_of(
      each.requests, [&](const auto& id) { return requests_.at(id).state == progress::pending; });
}

} // namespace troupe::test
