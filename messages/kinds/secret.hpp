#pragma once

#include "messages/base/key_pair.hpp"
#include "messages/base/object.hpp"
#include "messages/proxy/passed_port.hpp"

#include <optional>

namespace troupe {

struct secret : object {
  static constexpr kind type{.name = "Secret",
                             .api_version = "v1",
                             .plural = "secrets",
                             .loaded_on_demand = true,
                             .built_in = true};

  /// The Secret's `tls.crt` and `tls.key`, or why they are of no use. Other keys are not kept.
  std::optional<key_pair> keys;
  std::string keys_rejection;
  authority_bundle authorities;
  /// The Secret's `ca.key`, which only the fallback proxy's own Secret is read for.
  secret_text authority_key;
  /// Only the Secret of `keyring_key` has this, and it has nothing else.
  std::optional<keyring> passed_keys;
};

} // namespace troupe
