#pragma once

#include "actors/common/pacer.hpp"
#include "actors/rules/observed/names.hpp"
#include "actors/rules/resolve/listeners.hpp"
#include "actors/runtime/controller.hpp"
#include "messages/base/metrics.hpp"
#include "messages/boards/proxy_demand.hpp"
#include "messages/kinds/gateway_class.hpp"
#include "messages/oci/limits.hpp"
#include "messages/ports/cloud.hpp"
#include "messages/ports/edge.hpp"
#include "messages/ports/name_resolver.hpp"

namespace troupe {

/// What a Gateway's actor knows when it finds that the Gateway is not yet Troupe's to change.
struct takeover_input {
  /// What to store on the Gateway once it is.
  load_balancer_record record;
  std::optional<gateway_settings> settings;
  std::optional<rejection> rejected;
  rules::merged_listeners merged;
};

/// What an actor has to tell whoever reads a plan.
struct notes_debug_state : debug_state {
  std::vector<std::string> notes;
};

/// Another controller, whose Gateways pass to Troupe. Without one, none of this is called.
class predecessor {
public:
  virtual ~predecessor() = default;

  virtual bool is_its_name(const std::string& controller_name) const = 0;

  /// For a Gateway of one of its classes. While this holds, Troupe leaves the Gateway's load
  /// balancer and the status of its routes alone.
  virtual task<bool> still_holds(context& self, shared<gateway> subject) const = 0;

  /// Runs in the actor of a Gateway that it still holds, in place of all else.
  virtual task<outcome> take_over(context& self, takeover_input known) const = 0;

  /// Reads one of its own configs. Nothing if there is none of that name.
  virtual task<std::optional<gateway_settings>> find_config(context& self,
                                                            object_key key) const = 0;
};

/// What the controller needs of the world, to look after the fallback proxy. Any thread may call
/// it.
class proxy_client {
public:
  virtual ~proxy_client() = default;

  /// `present` with a new key pair, under its own authority if that is of use, and else a new one.
  virtual secret issue(const secret& present, wall_time now) = 0;
  /// Stores the proxy's Secret, or its ConfigMap.
  virtual reply<shared<object>> store(const kind& type, shared<object> whole,
                                      write_permit permit) = 0;

  /// Asks one pod about the load balancer that the demand is named for.
  virtual reply<proxy_state> ask(oci::backend status_address, shared<proxy_demand> demand) = 0;
};

/// What the Gateway API's actors share.
struct gateway_options {
  /// The controller name of the classes that get a load balancer.
  std::string controller_name;
  std::shared_ptr<oci::cloud> cloud;
  rules::names naming;
  oci::limits limits;
  /// How often an idle load balancer is read, to repair drift. Zero never reads it.
  duration drift_interval = 60s;
  std::shared_ptr<metrics> meter;
  /// The date against which certificates expire, if not the actor's own clock's.
  std::optional<wall_time> today;

  std::shared_ptr<pacer> drift_turns = std::make_shared<pacer>(0);
  std::shared_ptr<oci::cloud> network_cloud;
  oci::edge_services edge;
  /// Any more that Troupe answers to, and what their classes get.
  std::map<std::string, balancer> other_controllers;
  /// The controller that Gateways are taken over from, or null.
  shared<predecessor> former;
  /// The Service of the fallback proxy, if one is installed. Its Secret and its ConfigMap have the
  /// same name.
  std::optional<object_key> fallback;
  /// The client is null in the proxy itself, whose actors write nothing and read no Secret or Pod.
  std::shared_ptr<proxy_client> proxy;
  /// The key that listeners' marks are made from.
  secret_text mark_key;
  /// Only the proxy has one.
  std::shared_ptr<name_resolver> resolver;

  /// How much is known of Pods. A plan may not be allowed to list them, or have no cluster to ask.
  enum class pod_view : std::uint8_t { whole, denied, offline };
  pod_view pods = pod_view::whole;

  bool is_in_proxy() const { return fallback && !proxy; }

  bool answers_to(const std::string& name) const {
    return name == controller_name || other_controllers.contains(name);
  }

  balancer balancer_for(const std::string& name) const {
    return name == controller_name ? balancer::load_balancer : other_controllers.at(name);
  }

  /// Whether the Gateway's own record names one of our controllers.
  bool has_recorded(const gateway& candidate) const {
    return candidate.record && answers_to(candidate.record->controller_name);
  }

  /// The name under which the Gateway is ours, or nothing. With no class to ask, it stays with
  /// whoever programmed it.
  std::optional<std::string> controller_of(const gateway& candidate,
                                           const gateway_class* its_class) const {
    if (its_class != nullptr ? !answers_to(its_class->controller_name) : !has_recorded(candidate))
      return std::nullopt;
    return its_class != nullptr ? its_class->controller_name : candidate.record->controller_name;
  }

  /// It goes by the Gateway's record, which every actor can read, and else by `traffic`.
  bool can_pass_through(const gateway& subject, const traffic_settings& traffic = {}) const {
    const bool is_recorded = has_recorded(subject) && subject.record->current;
    return fallback
           && (is_recorded ? subject.record->current->traffic : traffic).can_pass_through();
  }

  oci::cloud& cloud_for(balancer type) const {
    return type == balancer::network ? *network_cloud : *cloud;
  }

  rules::names naming_for(balancer type) const { return naming.on(type); }

  oci::limits limits_for(balancer type) const {
    return type == balancer::network ? oci::network_limits : limits;
  }
};

} // namespace troupe
