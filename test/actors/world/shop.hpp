#pragma once

#include "actors/gateway/controllers.hpp"
#include "test/actors/world/world.hpp"

namespace troupe::test {

/// A world whose replicas run the Gateway API, with a class `oci` that creates load balancers, and
/// short ways to make objects in the namespace `shop`.
class shop : public world {
public:
  explicit shop(std::uint64_t seed = 1);
  shop(const shop&) = delete;
  ~shop();

  static object_key key(const std::string& name) { return {"shop", name}; }

  /// It listens on `port`. Given an id, it adopts that load balancer through a config of its name.
  void add_gateway(const std::string& name, const std::string& load_balancer_id = {},
                   int port = 80);
  /// Loses the Gateway, and creates it again with a new UID and no status.
  void restore_gateway(const std::string& name, bool keeps_annotation = true);
  void annotate(const std::string& gateway_name, const std::string& annotation,
                const std::string& value);
  /// The route takes exactly the path `/NAME`.
  void add_route(const std::string& name, const std::string& gateway_name,
                 const std::string& service_name);
  void point_route(const std::string& name, const std::string& service_name);
  void add_service(const std::string& name, int pods = 1);
  /// Gives the Service the pods numbered from `first` on.
  void scale(const std::string& service_name, int pods, int first = 0);

  /// Creates or replaces a Secret. `chain` stands in for PEM, which the actors never look into.
  void put_certificate(const std::string& name, const std::string& chain,
                       wall_time expires_at = wall_time::max());
  /// Its certificate is in the Secret of its own name.
  static listener https_listener(const std::string& name, int port = 443,
                                 const std::string& hostname = {});

  /// The addresses of a Service's pods.
  std::set<std::string> pods_of(const std::string& service_name) const;
  /// Empty if the Gateway has recorded none.
  std::string load_balancer_of(const std::string& gateway_name) const;
  /// The backends that a request for the route reaches, through its Gateway's first port.
  std::set<std::string> serving(const std::string& route_name) const;

  /// Blank unless the condition is of the object's present generation.
  condition route_condition(const std::string& name, const std::string& type) const;
  condition gateway_condition(const std::string& name, const std::string& type) const;
  bool run_until_programmed(const std::string& route_name);

  /// Asked before each reconcile, with the actor's id. If it says yes, the actor crashes.
  std::function<bool(const std::string& replica, const std::string& actor)> crashes =
      [](auto&, auto&) { return false; };
  duration drift_interval = 60s;
  int drift_checks_per_second = 0;
  /// Has the last word on the options of each replica that starts.
  std::function<void(gateway_options&, const std::string& replica)> adjust = [](auto&, auto&) {};

  static inline const std::string controller_name = "example.com/troupe";
  static inline const std::string network_controller_name = "example.com/troupe-network";
};

} // namespace troupe::test
