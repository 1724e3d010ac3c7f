#pragma once

// Whether OCI is to pass one port through to the fallback proxy, and how far that has come.

#include "actors/rules/place/placement.hpp"
#include "actors/rules/place/port_needs.hpp"

namespace troupe::rules {

/// What OCI has room for, beside what the ports take as they are.
struct spare_room {
  std::ptrdiff_t sets = 0;
  std::ptrdiff_t listeners = 0;
};

struct port_decision {
  /// Unset if the port is OCI's.
  std::optional<pass_through::step> at;
  /// As in `passed_port`.
  bool is_needed = false;
  /// No routing rule can be its probe, so that takes a listener.
  bool has_probe_listener = false;
  /// Why the port is not passed through, though it should be.
  std::string obstacle;
  /// What its listeners are told.
  std::string remark;
};

/// The Secret or the OCID that a certificate comes from, which a renewal does not change.
inline auto source_of(const oci::tls_settings& tls) {
  return std::pair{std::string{stem_of(tls.certificate_name)}, tls.certificate_id};
}

/// Whether the port stays passed through, whatever OCI could make of it.
bool stays_passed(int port, const port_plan& on_proxy, const observed_usage& held);

/// Takes what the port needs from `room`.
port_decision decide_port(const port_choices& choices, const observed_usage& held,
                          const names& naming, spare_room& room);

/// What the proxy must be granted in order to serve the plan.
passed_port grant_wanted_for(int port, const port_plan& on_proxy, const observed_usage& held,
                             bool is_needed);

/// Why the fallback proxy cannot end the listener's TLS, if it cannot.
std::optional<std::string> why_only_oci_can_end(const served_listener& served);

} // namespace troupe::rules
