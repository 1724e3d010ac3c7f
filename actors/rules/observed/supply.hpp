#pragma once

// The backends of each Service port, and what is known of the fallback proxy.

#include "actors/rules/observed/refusals.hpp"
#include "actors/rules/resolve/endpoints.hpp"
#include "messages/proxy/passed_port.hpp"
#include "messages/proxy/state.hpp"

namespace troupe::rules {

using service_reports = std::map<object_key, shared<service_report>, by_identity>;

/// What a load balancer's actor knows of the proxy.
struct proxy_supply {
  /// The proxy's Service port, whose endpoints are among those of the Services.
  service_port target;
  /// The proxy's certificate authority, in PEM, or empty if it is not known.
  std::string authority;
  copy_on_write<generations> loaded;
  std::string failure_message;
  bool is_changing_certificate = false;
  /// Marks are made from it. It need not last, since a mark that OCI holds is kept.
  secret_text mark_key;
  /// The blocks of the load balancer's subnets. Empty if they are not known.
  std::set<std::string> sources;
  /// Why the proxy could not tell the load balancer's requests from others. Empty if it can.
  std::string why_unusable;
  /// What the proxy's checks say. Null where nothing is checked, and all is taken to be healthy.
  boxed<checks_by_port> checks;
  std::set<int> unmarked_ports;
  string_map refusals;
  /// What the load balancer's stored grant has the proxy end. Unset until that has been read.
  std::optional<passed_ports> passed = passed_ports{};
  /// Only those that they name, so that the keys of other load balancers are no news.
  copy_on_write<keyring> passed_keys;

  bool operator==(const proxy_supply&) const = default;
};

/// Where backends come from.
struct backend_supply {
  service_reports services;
  /// The usable nodes, if requests go through the nodes.
  std::optional<node_addresses> nodes;
  /// What is known of the fallback proxy, if one is installed.
  std::optional<proxy_supply> proxy;
  /// What OCI's checks say of each set. Null where nothing is checked, and all is taken to be
  /// healthy.
  boxed<oci::by_name<check_results>> checks;
  /// How long a write to the load balancer usually takes. 0 if none has been seen.
  duration write_time{};
  refusals refused;
  /// The OCID of the security group that Troupe keeps for the load balancer. It is empty if there
  /// is none, and unset while that is not known.
  std::optional<std::string> own_group = "";
  /// That group and the backends' have every rule that is wanted.
  bool has_every_rule = false;
  /// Some Gateway asks for a WAF, which is not known to be in place.
  bool awaits_firewall = false;

  bool operator==(const backend_supply&) const = default;
};

struct destinations {
  std::set<oci::backend> backends;
  /// Says why, if there are none.
  std::string why_none;
  std::set<oci::backend> leaving;
};

/// The pods that the port's Service reports as ready, without copying them. It is null if they are
/// not known, and for a port of the proxy that is passed through.
const std::set<oci::backend>* ready_pods_of(const service_port& target,
                                            const backend_supply& supply);

/// A Service port's pods, and the backends that OCI is to send to, which may be nodes. Each gives
/// nothing if they are not known.
std::optional<destinations> pods_of(const service_port& target, const backend_supply& supply);
std::optional<destinations> destinations_of(const service_port& target,
                                            const backend_supply& supply);

/// The least time that the port's backends serve once they are told to stop. It is `no_stop` where
/// no Pod is known, or requests go through the nodes.
duration stop_delay_of(const service_port& target, const backend_supply& supply);

} // namespace troupe::rules
