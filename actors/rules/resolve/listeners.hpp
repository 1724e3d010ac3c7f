#pragma once

// Which of a Gateway's listeners, and of its ListenerSets', are fit to be served.

#include "actors/rules/core/references.hpp"
#include "messages/boards/gateway_intent.hpp"
#include "messages/boards/listener_set_report.hpp"
#include "messages/kinds/listener_set.hpp"

namespace troupe::rules {

struct checked_listener {
  listener spec;
  listener_verdict verdict;
  /// How the listener ends TLS, if it does and can be served.
  std::optional<termination> tls_termination;
  /// The listener `is_programmed`.
  bool has_served = false;

  bool can_be_served() const { return !verdict.rejected && !verdict.lacks_certificate; }
};

struct merged_listeners {
  /// The Gateway's own, and then each set's, from the oldest.
  std::vector<checked_listener> listeners;
  /// The identity of each set, as it was when these were read.
  std::map<object_key, report_source> sets;
  /// What the Gateway shows to backends, and why that is of no use now, if it is not.
  std::optional<host_certificate> client_certificate;
  std::optional<rejection> broken_reference;
  /// Some certificate could not be read, so it must be tried again.
  bool is_incomplete = false;

  /// The listeners of one set, or the Gateway's own.
  std::vector<checked_listener> of(const std::optional<object_key>& set) const;
  /// When the first of the certificates runs out.
  std::optional<wall_time> next_expiry() const;
};

/// Whether the listener's status says Programmed, for whatever generation.
/// One that is down only with the fallback proxy counts too.
bool is_programmed(const listener& listener, const std::vector<listener_status>& statuses);

/// Merges the listeners, and finds their conflicts. `sets` are those that the Gateway allows.
merged_listeners merge_listeners(const gateway& parent, std::vector<shared<listener_set>> sets);

/// What must be loaded for `resolve_listeners`.
std::vector<reference> references_of(const merged_listeners& merged, const gateway& parent);

/// The Secrets that are named only for their certificates, which OCI holds too.
std::set<object_key> certificate_secrets_of(const merged_listeners& merged, const gateway& parent);

void resolve_listeners(merged_listeners& merged, const gateway& parent, const referents& found,
                       wall_time now);

} // namespace troupe::rules
