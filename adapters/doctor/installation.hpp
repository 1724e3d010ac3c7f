#pragma once

// Which Troupe is to be checked. From a laptop, only the cluster knows how it was set up.

#include "adapters/doctor/kubernetes_reader.hpp"

#include "adapters/oci/config_file.hpp"

namespace troupe::doctor {

struct installation {
  /// The controller's ServiceAccount. Its name is empty if Troupe was not found.
  object_key account;
  /// `doctor` has signed in as that account, as under `helm test`.
  bool is_caller = false;
  /// The controller's Deployment, if it can be read, and its flags by the names of their settings.
  std::optional<object_key> deployment;
  string_map flags;
  std::string release = "RELEASE";
  /// The Secret that the Deployment mounts for OCI's config file, and the profile in it. Both are
  /// empty if it mounts none.
  std::string oci_secret;
  std::optional<result<oci::profile>> oci_profile;

  /// The command that brings back whatever the chart has made.
  std::string upgrade_command() const;

  /// The controller's value for a setting, or empty if it has none. Those that say how to sign in
  /// are left out, since `doctor` signs in by its own.
  std::string shared_setting(const std::string& name) const;
};

/// Either may be empty.
struct release_filter {
  std::string ns;
  std::string name;
};

/// The code of the failure when the filter leaves more than one.
inline const std::string several_releases = "SeveralReleases";

/// Fails with that code, or if the API server does not answer.
result<installation> find_installation(kubernetes_reader& api, const release_filter& wanted);

} // namespace troupe::doctor
