#pragma once

// How far a load balancer has come with the fallback proxy. It is read from OCI, never remembered.
//
// The proxy believes a header, so no listener may lead to it that does not set that header; and no
// rule may be left to it before it can serve that rule. Hence the two stages in between.

#include "actors/rules/observed/names.hpp"
#include "actors/rules/observed/supply.hpp"

namespace troupe::rules {

enum class fallback_stage : std::uint8_t {
  off,
  /// OCI serves all that it can. Its listeners get the header, and then its default set the proxy,
  /// on trial until OCI finds it healthy.
  turning_on,
  on,
  /// OCI takes back all that it can. Then its default set is emptied, and the header goes.
  turning_off,
};

/// The default set's check while the proxy is on trial. It is quick, and it tells a new leader that
/// no rule has been left to the proxy yet.
inline const oci::health_check trial_check{.interval_ms = 2'000, .timeout_ms = 1'500};

/// Whether the default set is for the proxy. Only that is reached over TLS through it, and that
/// stays while its pods are gone.
bool has_proxy_set(const oci::configuration& observed, const names& naming);

struct proxy_refusal {
  std::string words;
  /// OCI refuses the listeners' rule sets, so they must do without the proxy's header.
  bool is_of_marks = false;
};

/// What OCI refuses that the proxy needs, unless requests reach the proxy already. The load
/// balancer then serves without it.
std::optional<proxy_refusal> refusal_of_proxy(const oci::configuration& observed,
                                              const backend_supply& supply, const names& naming);

/// `proxy` is unset if none is installed.
fallback_stage stage_of(bool is_wanted, const std::optional<proxy_supply>& proxy,
                        health_state proxy_health, const oci::configuration& observed,
                        const names& naming);

} // namespace troupe::rules
