#pragma once

#include "actors/proxy/controllers.hpp"
#include "test/actors/world/deployment.hpp"

namespace troupe::test {

class fake_engine final : public proxy_engine {
public:
  reply<done> load(proxy_plan next) override;

  /// The first that it was given, and the last.
  std::optional<proxy_plan> first;
  proxy_plan plan;
  bool refuses = false;
  /// By the UIDs of routes.
  string_map refusals;
};

/// Installs the fallback proxy in a shop, as the Service `proxy`. Each pod runs the real actors of
/// `troupe fallback`, with an engine that only remembers.
class fake_proxy {
public:
  static inline const object_key key = shop::key("proxy");

  /// It has no pods yet.
  explicit fake_proxy(shop& home);
  fake_proxy(const fake_proxy&) = delete;

  replica& start_pod(const std::string& address);
  /// From here on a Deployment runs the pods, gated and drained as the chart has it.
  deployment& deploy();

  /// Why some request for the route's path would fail, on whichever way it takes. Empty if none
  /// would.
  std::string failure_in(const std::string& load_balancer_id, const std::string& route_name) const;

  /// What the clients of a port may be shown, by OCI or by any pod that it passes them to. An empty
  /// one is a handshake that fails.
  std::set<std::string> chains_on(const std::string& load_balancer_id, int port) const;

  /// By the pod's address.
  std::map<std::string, std::shared_ptr<fake_engine>> engines;
  /// Whether a backend is running, and whether the proxy's pods can reach it.
  std::function<bool(const std::string& address)> is_alive = [](const auto&) { return true; };
  std::function<bool(const std::string& address)> reaches = [](const auto&) { return true; };

  const replica& process_at(const std::string& address) const { return *processes_.at(address); }

  /// Null if the pod at that address does not serve the port.
  const proxy_port* port_at(const std::string& address, const std::string& load_balancer_id,
                            int port) const;

private:
  class client;

  proxy_state state_of(const std::string& address, const std::string& load_balancer_id) const;
  std::string why_turned_away(const oci::backend& pod, const proxy_port& served,
                              const oci::configuration& config) const;
  std::string failure_at_pod(const oci::backend& pod, const oci::load_balancer& machine,
                             const std::string& path) const;
  void follow_secret(const std::string& address);

  shop& home_;
  std::map<std::string, const replica*> processes_;
  /// That of the certificate which each pod presents.
  string_map authorities_;
  std::optional<deployment> pods_;
  int issued_ = 0;
};

} // namespace troupe::test
