#pragma once

#include "messages/oci/rule_set_actions.hpp"

namespace troupe {

/// OCI sets it on every request, over whatever the client sent, to its listener's mark.
inline const std::string listener_header = "X-Troupe-Listener";

/// A mark is `ID:PORT:SECRET`. This is all of it that may be shown.
inline std::string without_secret(const std::string& mark) {
  return mark.substr(0, mark.find(':', mark.find(':') + 1));
}

inline header_edit redacted(header_edit edit) {
  if (edit.name == listener_header && edit.value && without_secret(*edit.value) != *edit.value)
    edit.value = without_secret(*edit.value) + ":(withheld)";
  return edit;
}

} // namespace troupe
