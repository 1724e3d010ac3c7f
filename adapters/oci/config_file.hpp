#pragma once

// The file that OCI's CLI and SDKs share, usually `~/.oci/config`.

#include "adapters/oci/signer.hpp"
#include "adapters/system/system.hpp"

namespace troupe::oci {

struct profile_location {
  std::filesystem::path file;
  std::string name = "DEFAULT";
  /// What `~` stands for in a path.
  std::filesystem::path home;
  std::function<result<std::string>(const std::filesystem::path&)> read = read_file;
};

/// `chosen` if it is set. Otherwise, as in Oracle's SDK: `~/.oci/config`, or `OCI_CONFIG_FILE` if
/// that is absent.
std::filesystem::path find_config_file(const std::string& chosen, const environment& variables);

struct profile {
  /// The profile's region, or empty if it has none.
  std::string region;
  signing_key signer;
  std::string tenancy_id;
  /// Empty for a session token.
  std::string user_id;
};

/// Reads the profile and the key that it names. What it leaves out comes from `[DEFAULT]`.
result<profile> read_profile(const profile_location& where);

} // namespace troupe::oci
