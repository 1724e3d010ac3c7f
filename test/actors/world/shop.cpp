#include "test/actors/world/shop.hpp"

#include "actors/rules/core/conditions.hpp"
#include "messages/kinds/endpoint_slice.hpp"
#include "messages/kinds/namespace.hpp"

namespace troupe::test {
namespace {

/// Runs the real reconciler, unless it is told to crash.
class accident_prone final : public reconciler {
public:
  accident_prone(std::unique_ptr<reconciler> real, std::function<bool()> crashes)
      : real_(std::move(real)), crashes_(std::move(crashes)) {}

  task<outcome> reconcile() override {
    if (crashes_())
      throw std::runtime_error{"an injected crash"};
    return real_->reconcile();
  }

private:
  std::unique_ptr<reconciler> real_;
  std::function<bool()> crashes_;
};

template <class T>
T named(object_key key) {
  T fresh;
  fresh.meta.key = std::move(key);
  return fresh;
}

object_ref config_ref(const std::string& name) {
  return {{std::string{troupe_group}, "GatewayConfig"}, shop::key(name)};
}

backend_ref service_ref(const std::string& name) {
  return {{{"", "Service"}, shop::key(name)}, 80};
}

condition current(const object& subject, const std::vector<condition>& conditions,
                  const std::string& type) {
  const auto* found = rules::find_condition(conditions, type);
  return found != nullptr && found->observed_generation == subject.meta.generation ? *found
                                                                                   : condition{};
}

} // namespace

shop::shop(std::uint64_t seed) : world(seed) {
  equip = [this](runtime_options& options, const std::string& replica) {
    gateway_options chosen{.controller_name = controller_name,
                           .cloud = oci.link_for(replica),
                           .naming = rules::names{},
                           .limits = oci.limits,
                           .drift_interval = drift_interval,
                           .drift_turns = std::make_shared<pacer>(drift_checks_per_second),
                           .network_cloud = oci.link_for(replica, balancer::network),
                           .edge = edge.link_for(replica),
                           .other_controllers = {{network_controller_name, balancer::network}}};
    adjust(chosen, replica);
    add_gateway_api(options, std::move(chosen));
    for (auto& family : options.controllers)
      family.make_reconciler = [this, replica, name = family.name,
                                make = family.make_reconciler](context& self) {
        const auto id = actor_id(name, to_string(self.subject_key()));
        return std::make_unique<accident_prone>(
            make(self), [this, replica, id] { return crashes(replica, id); });
      };
  };

  kubernetes.create(named<cluster_namespace>({"", "shop"}));
  kubernetes.create(named<cluster_namespace>({"", "kube-system"}));
  auto defaults = named<gateway_config>(key("defaults"));
  defaults.settings.compartment_id = "ocid1.compartment.shop";
  defaults.settings.allows_overrides = true;
  defaults.settings.subnet_ids.emplace().emplace_back("ocid1.subnet.shop");
  kubernetes.create(defaults);
  auto ours = named<gateway_class>({"", "oci"});
  ours.controller_name = controller_name;
  ours.parameters = config_ref("defaults");
  kubernetes.create(ours);
}

/// Dying actors still run, and `crashes` may refer to what the test no longer has.
shop::~shop() {
  crashes = [](const auto&, const auto&) { return false; };
  shut_down();
}

void shop::add_gateway(const std::string& name, const std::string& load_balancer_id, int port) {
  auto fresh = named<gateway>(key(name));
  fresh.class_name = "oci";
  fresh.listeners = {{.name = "http", .port = port, .protocol = "HTTP"}};
  if (!load_balancer_id.empty()) {
    auto config = named<gateway_config>(key(name));
    config.settings.load_balancer_id = load_balancer_id;
    if (!kubernetes.find<gateway_config>(key(name)))
      kubernetes.create(config);
    fresh.parameters = config_ref(name);
  }
  kubernetes.create(fresh);
}

void shop::restore_gateway(const std::string& name, bool keeps_annotation) {
  auto backup = kubernetes.lose<gateway>(key(name));
  if (auto record = std::exchange(backup.record, std::nullopt); record || !keeps_annotation)
    backup.copied_record = keeps_annotation ? std::move(record) : std::nullopt;
  kubernetes.create(backup);
}

void shop::annotate(const std::string& gateway_name, const std::string& annotation,
                    const std::string& value) {
  kubernetes.touch<gateway>(key(gateway_name),
                            [&](gateway& changed) { changed.annotations[annotation] = value; });
}

void shop::add_route(const std::string& name, const std::string& gateway_name,
                     const std::string& service_name) {
  auto fresh = named<http_route>(key(name));
  fresh.parents = {{.key = {"", gateway_name}}};
  fresh.rules = {{{{"/" + name, match_type::exact}}, {service_ref(service_name)}}};
  kubernetes.create(fresh);
}

void shop::point_route(const std::string& name, const std::string& service_name) {
  kubernetes.edit<http_route>(key(name), [&](http_route& changed) {
    changed.rules[0].backends = {service_ref(service_name)};
  });
}

void shop::add_service(const std::string& name, int pods) {
  if (!kubernetes.find<endpoint_slice>(key(name))) {
    auto slice = named<endpoint_slice>(key(name));
    slice.service_name = name;
    slice.ports["http"] = 8080;
    kubernetes.create(slice);
  }
  scale(name, pods);
  auto fresh = named<service>(key(name));
  fresh.ports = {{"http", 80}};
  kubernetes.create(fresh);
}

void shop::scale(const std::string& service_name, int pods, int first) {
  kubernetes.edit<endpoint_slice>(key(service_name), [&](endpoint_slice& slice) {
    slice.endpoints.clear();
    for (int pod = first; pod < first + pods; ++pod)
      slice.endpoints.push_back({service_name + "." + std::to_string(pod)});
  });
}

void shop::put_certificate(const std::string& name, const std::string& chain,
                           wall_time expires_at) {
  const key_pair keys{chain, secret_text{"private key"}, {}, expires_at};
  if (kubernetes.find<secret>(key(name))) {
    kubernetes.touch<secret>(key(name), [&](secret& changed) { changed.keys = keys; });
    return;
  }
  auto fresh = named<secret>(key(name));
  fresh.keys = keys;
  kubernetes.create(fresh);
}

listener shop::https_listener(const std::string& name, int port, const std::string& hostname) {
  return {.name = name,
          .hostname = hostname,
          .port = port,
          .protocol = "HTTPS",
          .tls = {.certificates = {{{"", "Secret"}, key(name)}}}};
}

std::set<std::string> shop::pods_of(const std::string& service_name) const {
  std::set<std::string> addresses;
  if (kubernetes.find<service>(key(service_name)))
    for (const auto& endpoint : kubernetes.find<endpoint_slice>(key(service_name))->endpoints)
      addresses.insert(endpoint.address);
  return addresses;
}

std::string shop::load_balancer_of(const std::string& gateway_name) const {
  const auto found = kubernetes.find<gateway>(key(gateway_name));
  return found && found->record && found->record->current ? found->record->current->id : "";
}

std::set<std::string> shop::serving(const std::string& route_name) const {
  const auto gateway_name = kubernetes.find<http_route>(key(route_name))->parents[0].key.name;
  const auto id = load_balancer_of(gateway_name);
  if (id.empty())
    return {};
  return oci.serving(id, kubernetes.find<gateway>(key(gateway_name))->listeners[0].port,
                     "/" + route_name);
}

condition shop::route_condition(const std::string& name, const std::string& type) const {
  const auto subject = kubernetes.find<http_route>(key(name));
  for (const auto& entry : subject->status)
    if (entry.controller_name == controller_name)
      return current(*subject, entry.conditions, type);
  return {};
}

condition shop::gateway_condition(const std::string& name, const std::string& type) const {
  const auto subject = kubernetes.find<gateway>(key(name));
  return current(*subject, subject->status.conditions, type);
}

bool shop::run_until_programmed(const std::string& route_name) {
  return run_until([&] { return route_condition(route_name, "Programmed").status == truth::yes; });
}

} // namespace troupe::test
