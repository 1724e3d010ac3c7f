#pragma once

#include "messages/balancer.hpp"
#include "messages/key_pair.hpp"
#include "messages/object.hpp"
#include "messages/proxy_grant.hpp"

#include <optional>
#include <set>

namespace troupe {

inline constexpr std::string_view troupe_group = "oke-gateway-api.jenyay.io";

/// The keys are those of `oci::limit_keys`.
using limit_overrides = std::map<std::string, int>;

/// Whether a rule that OCI could serve goes straight to its backends. The more cautious is the
/// greater.
enum class placement_mode : std::uint8_t { direct, automatic, proxy };

/// Nothing for a name that is not one of `Direct`, `Auto` and `Proxy`.
inline std::optional<placement_mode> placement_named(std::string_view name) {
  if (name == "Auto")
    return placement_mode::automatic;
  if (name == "Direct")
    return placement_mode::direct;
  return name == "Proxy" ? std::optional{placement_mode::proxy} : std::nullopt;
}

/// The settings that decide what a load balancer is given to hold.
struct serving_terms {
  /// `Pod` or `NodePort`.
  std::optional<std::string> backend_mode;
  std::optional<limit_overrides> limits;
  /// In seconds, by the listener's name. In a record, 0 marks one that has left the config, until
  /// OCI has its default again.
  std::optional<std::map<std::string, int>> idle_timeouts;
  std::optional<bool> uses_fallback;
  std::optional<std::string> placement;

  /// OCI reaches the proxy as it does any Service, and the proxy's has no node port by default.
  bool wants_fallback() const { return uses_fallback.value_or(backend_mode != "NodePort"); }

  placement_mode mode() const {
    return placement_named(placement.value_or("")).value_or(placement_mode::automatic);
  }

  bool operator==(const serving_terms&) const = default;
};

/// What a GatewayConfig or a ConfigMap says. A field that is unset falls back to the class's.
struct gateway_settings {
  std::optional<std::string> load_balancer_id;
  std::optional<std::string> compartment_id;
  std::optional<std::vector<std::string>> subnet_ids;
  std::optional<bool> is_private;
  std::optional<int> minimum_mbps;
  std::optional<int> maximum_mbps;
  std::optional<std::vector<std::string>> security_group_ids;
  std::optional<std::vector<std::string>> reserved_ip_ids;
  std::optional<string_map> freeform_tags;
  std::optional<std::map<std::string, string_map>> defined_tags;
  /// `Delete` or `Retain`.
  std::optional<std::string> on_deletion;
  std::optional<bool> allows_overrides;
  serving_terms terms;
  /// No config sets this: it follows from the class's controller.
  balancer type = balancer::load_balancer;

  bool retains() const { return on_deletion == "Retain"; }

  bool operator==(const gateway_settings&) const = default;
};

struct gateway_config : object {
  static constexpr kind type{"GatewayConfig", "oke-gateway-api.jenyay.io/v1", "gatewayconfigs"};

  gateway_settings settings;
  std::vector<condition> conditions;

  bool operator==(const gateway_config&) const = default;
};

struct config_map : object {
  static constexpr kind type{.name = "ConfigMap",
                             .api_version = "v1",
                             .plural = "configmaps",
                             .loaded_on_demand = true,
                             .built_in = true};

  /// Its data, read as a GatewayConfig's keys.
  gateway_settings settings;
  /// Why the data cannot be read that way, if it cannot.
  std::string settings_problem;
  authority_bundle authorities;
  /// Only the fallback proxy's own has these.
  std::optional<proxy_grants> grants;
};

/// What was on a load balancer before Troupe, and is now Troupe's. Each map gives the name that
/// Troupe knows a part by, under the name that OCI has for it.
struct inheritance {
  string_map listeners;
  string_map policies;
  string_map backend_sets;
  string_map certificates;
  string_map rules;
  /// They spoke HTTP/2, and go on doing so unless an option says otherwise.
  std::set<int> http2_ports;

  bool operator==(const inheritance&) const = default;
};

/// A load balancer on which a Gateway has, or may have, something to clean up.
struct load_balancer_claim {
  enum class origin : std::uint8_t {
    adopted,
    created,
    /// Created, but of no use: it failed, or is one too many. It goes whatever the deletion policy.
    discarded,
    /// Created, and left under a config that said to retain it, whatever the next config says.
    retained,
  };

  std::string id;
  origin how = origin::adopted;
  /// As its config last gave them, so that traffic does not suffer when the config goes.
  serving_terms terms;
  inheritance inherited;
  /// The Gateway has moved away, but clients may still have its address. It serves until the user
  /// lets it go.
  bool awaits_release = false;

  bool operator==(const load_balancer_claim&) const = default;
};

/// What a Gateway must remember across crashes about creating its load balancer.
struct creation_record {
  /// Where to look for the load balancer by its tag.
  std::string compartment_id;
  /// A request to create may have been sent, and its result is not recorded yet.
  bool is_open = false;
  /// Counts finished attempts, so that each new one has its own retry token.
  int serial = 0;
  /// How many attempts with `inputs` ended in FAILED, and why the last did.
  int failures = 0;
  std::string last_failure;
  /// A digest of the Gateway's generation and settings.
  std::string inputs;
  balancer type = balancer::load_balancer;

  bool operator==(const creation_record&) const = default;
};

/// Kept in an annotation on the Gateway, so that it can be deleted after its class and config.
/// Whoever edits the Gateway can edit this too: see `rules/entitlement.hpp`.
struct load_balancer_record {
  /// With `gateway_uid`, tells our record from another installation's, and from a copied one.
  std::string controller_name;
  std::string gateway_uid;
  std::optional<load_balancer_claim> current;
  /// Those that the Gateway is leaving.
  std::vector<load_balancer_claim> former;
  bool retains = false;
  creation_record creation;
  /// What the Gateway that this one was restored or copied from had, until this one has a load
  /// balancer. It is a lead, and gives no right.
  std::optional<load_balancer_claim> original;
  /// The value of the `claim` annotation, once it has had its effect. It has none again, or two
  /// clusters that both have it would take turns.
  std::string spent_claim;

  std::vector<load_balancer_claim> claims() const {
    auto all = former;
    if (current)
      all.push_back(*current);
    return all;
  }

  bool operator==(const load_balancer_record&) const = default;
};

} // namespace troupe
