#pragma once

#include "messages/boards/report.hpp"
#include "messages/proxy/state.hpp"

namespace troupe {

/// Answers the demand of the same name.
struct proxy_receipt : outcome_report {
  static constexpr kind type{"ProxyReceipt"};

  /// The least that any pod has, of those that all have.
  copy_on_write<generations> loaded;
  /// A backend passes if it does for every pod, and fails if it does for any.
  boxed<checks_by_port> checks{checks_by_port{}};
  /// Why some pod has not answered, if one has not.
  std::string failure_message;
  /// These two hold those of any pod.
  std::set<int> unmarked_ports;
  string_map refusals;

  bool operator==(const proxy_receipt&) const = default;
};

} // namespace troupe
