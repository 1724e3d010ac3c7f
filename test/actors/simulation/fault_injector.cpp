#include "test/actors/simulation/fault_injector.hpp"

#include "messages/kinds/endpoint_slice.hpp"

namespace troupe::test {
namespace {

/// `sharer` is a second Gateway on the adopted load balancer.
const std::array<std::string, 5> gateway_names{"sharer", "visitor-0", "visitor-1", "adopter",
                                               "creator"};
constexpr int changeable_gateways = 3;

const std::array watched_kinds{&gateway::type,        &http_route::type,     &service::type,
                               &endpoint_slice::type, &gateway_config::type, &secret::type};

} // namespace

fault_injector::fault_injector(scene& on) : on_(on) {
  on.wire.decide = [this](const call& sent) { return fate_of(sent); };
  on.kubernetes.event_lag = [this] { return on_.up_to(on_.chance(15) ? 3s : 20ms); };
  on.crashes = [this](const std::string& replica, const std::string& actor) {
    return on_.chance(2) && may_crash(replica + " " + actor);
  };
  // Three failed creations would rightly be given up on.
  on.oci.dooms = [this](const oci::write* change) {
    return change != nullptr ? on_.chance(5) : on_.chance(20) && ++doomed_creations_ <= 2;
  };
}

void fault_injector::stop() {
  on_.wire.decide = [](const call&) { return fate{}; };
  on_.kubernetes.event_lag = [] { return 1ms; };
  on_.crashes = [](const auto&, const auto&) { return false; };
  on_.oci.dooms = [](const oci::write*) { return false; };
}

// -- Users
// ------------------------------------------------------------------------------------------

void fault_injector::edit_something() {
  const auto roll = on_.pick(10);
  if (on_.chance(10))
    on_.put_certificate("tls", "renewal " + std::to_string(roll));
  if (roll < 4)
    edit_route();
  else if (roll < 8)
    edit_service();
  else
    edit_gateway();
}

void fault_injector::edit_route() {
  const auto name = "route-" + std::to_string(on_.pick(8));
  const auto service_name = "service-" + std::to_string(on_.pick(4));
  if (on_.kubernetes.find<http_route>(shop::key(name))) {
    if (on_.chance(30)) {
      on_.kubernetes.edit<http_route>(shop::key(name),
                                      [&](http_route& changed) { vary_rule(changed.rules[0]); });
      return;
    }
    if (on_.chance(50)) {
      on_.point_route(name, service_name);
      return;
    }
    on_.kubernetes.remove(http_route::type, shop::key(name));
    if (on_.chance(50))
      return;
  }
  on_.add_route(name, gateway_names.at(on_.pick(std::ssize(gateway_names))), service_name);
}

/// It may come to redirect, or to share its requests with the anchors' Service.
void fault_injector::vary_rule(route_rule& rule) {
  rule.filters = on_.chance(40) ? filter_list{request_redirect{"https"}} : filter_list{};
  rule.backends.resize(1);
  if (on_.chance(70))
    rule.backends.push_back({{{"", "Service"}, shop::key("anchor")}, 80, 1 + on_.pick(3)});
}

void fault_injector::edit_service() {
  const auto name = "service-" + std::to_string(on_.pick(4));
  const auto pods = on_.pick(4);
  if (!on_.kubernetes.find<service>(shop::key(name)))
    on_.add_service(name, pods);
  else if (on_.chance(10))
    on_.kubernetes.remove(service::type, shop::key(name));
  else
    on_.scale(name, pods, on_.pick(3));
}

void fault_injector::edit_gateway() {
  const auto& name = gateway_names.at(on_.pick(changeable_gateways));
  const auto port = 8080 + on_.pick(2);
  const auto present = on_.kubernetes.find<gateway>(shop::key(name));
  if (!on_.load_balancer_of(name).empty())
    being_restored_.erase(name);
  if (!present)
    on_.add_gateway(name, name == "sharer" ? on_.adopted : "", port);
  else if (on_.chance(25) && on_.gateway_condition(name, "Programmed").status == truth::yes
           && !present->meta.deleting)
    on_.restore_gateway(*being_restored_.insert(name).first, name == "sharer" || on_.chance(50));
  else if (on_.chance(50) && !being_restored_.contains(name))
    on_.kubernetes.remove(gateway::type, shop::key(name));
  else
    on_.kubernetes.edit<gateway>(shop::key(name), [&](gateway& changed) {
      changed.listeners[0] = on_.chance(60)
                                 ? shop::https_listener("tls", port)
                                 : listener{.name = "http", .port = port, .protocol = "HTTP"};
    });
}

// -- Faults
// -----------------------------------------------------------------------------------------

void fault_injector::break_something() {
  const auto roll = on_.pick(10);
  if (roll < 1)
    hide_a_kind();
  else if (roll < 3)
    disturb_watches();
  else if (roll < 4)
    restart_all_replicas();
  else if (roll < 9)
    disturb_replica();
  else
    cause_drift();
}

void fault_injector::disturb_watches() {
  if (on_.chance(50)) {
    const auto* type = watched_kinds.at(on_.pick(std::ssize(watched_kinds)));
    on_.kubernetes.hold_events(*type);
    on_.time.after(on_.up_to(20s), [&on = on_, type] { on.kubernetes.release_events(*type); });
    return;
  }
  if (on_.chance(50))
    on_.kubernetes.compact();
  on_.kubernetes.end_watches(on_.chance(50) ? std::optional{failure{fault::expired, "too old"}}
                                            : std::nullopt);
}

/// Something in front of the API server answers 404 for a kind that is there.
void fault_injector::hide_a_kind() {
  hidden_kind_ = watched_kinds.at(on_.pick(std::ssize(watched_kinds)))->name;
  hidden_until_ = on_.time.now() + on_.up_to(20s);
  on_.kubernetes.end_watches(failure{fault::expired, "too old"});
}

void fault_injector::disturb_replica() {
  auto* victim = on_.leader();
  if (victim == nullptr || on_.chance(25))
    victim = on_.replicas.at(on_.pick(static_cast<int>(on_.replicas.size()))).get();
  switch (on_.pick(4)) {
  case 0:
    on_.kill(*victim);
    on_.start();
    break;
  case 1:
    on_.terminate(*victim);
    on_.start();
    break;
  case 2:
    cut_off_until_[victim->name] = on_.time.now() + on_.up_to(40s);
    break;
  default:
    victim->is_frozen = true;
    on_.time.after(on_.up_to(40s), [&on = on_, name = victim->name] {
      for (const auto& each : on.replicas)
        each->is_frozen = each->is_frozen && each->name != name;
    });
  }
}

void fault_injector::restart_all_replicas() {
  for (const auto& each : on_.replicas)
    on_.terminate(*each);
  on_.start();
  on_.start();
}

/// Someone in OCI's console takes a backend out of a set that no anchor uses.
void fault_injector::cause_drift() {
  on_.oci.tamper(on_.adopted, [](oci::load_balancer& state) {
    for (auto& [name, set] : state.config.backend_sets)
      if (name.starts_with("troupe_service") && !set.backends.empty())
        set.backends.erase(set.backends.begin());
  });
}

fate fault_injector::fate_of(const call& sent) {
  const bool is_oci = sent.server == "oci";
  if (!is_oci && on_.time.now() < cut_off_until_[sent.replica])
    return refused(fault::unreachable);
  if (on_.time.now() < hidden_until_
      && (sent.mentions("list " + hidden_kind_) || sent.mentions("watch " + hidden_kind_)))
    return refused(fault::not_found);
  // Only object actors make these calls, so this is a crash in the middle of a reconcile.
  if ((is_oci || sent.mentions("save status")) && on_.pick(300) == 0 && may_crash(sent.replica))
    throw std::runtime_error{"an injected crash"};

  // A replica may come to lead while it knows some kinds and not yet others.
  if (!is_oci && sent.mentions("list") && on_.chance(15))
    return {.there = on_.up_to(30s)};

  const auto slowest = on_.chance(10) ? 900ms : 10ms;
  fate destiny{.there = on_.up_to(slowest), .back = on_.up_to(slowest)};
  constexpr std::array oci_faults{fault::throttled, fault::unavailable, fault::conflict,
                                  fault::not_found, fault::denied};
  if (on_.chance(is_oci ? 5 : 2))
    destiny.error = failure{
        is_oci ? oci_faults.at(on_.pick(std::ssize(oci_faults))) : fault::unavailable, "injected"};
  else
    destiny.loses_reply = on_.chance(sent.mentions("create load balancer") ? 40 : 3);
  return destiny;
}

/// Five crashes would bring a quarantine, which rightly lasts until someone edits the object.
bool fault_injector::may_crash(const std::string& who) {
  return ++crashes_[who] <= 2;
}

} // namespace troupe::test
