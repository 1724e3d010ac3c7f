#pragma once

// What marks a thing as one run's. The run's name is also the name of all that it makes.

#include "messages/base/collections.hpp"
#include "messages/base/object.hpp"
#include "messages/base/time.hpp"

namespace troupe::probe {

inline const std::string name_prefix = "troupe-probe-";

/// A tag in OCI, and a label on the Namespace. Its value is the run's name.
inline const std::string run_mark = "troupe-probe";
/// A tag, and an annotation: the time by which the run will have ended, whatever happens.
inline const std::string expiry_mark = "troupe-probe-expires";
/// An annotation: where in OCI the run makes its things.
inline const std::string compartment_mark = "troupe-probe-compartment";

/// The trials are stopped after the first. With the clean-up, a run ends well within the second.
inline constexpr duration longest_trials = 30min;
inline constexpr duration longest_run = 2h;

/// A run renews the Lease of its own name, in its Namespace, until it has removed everything.
inline constexpr duration renewal_interval = 2s;
inline constexpr std::chrono::seconds lease_duration = 20s;

struct run {
  std::string name;
  std::string expires;

  string_map tags() const { return {{run_mark, name}, {expiry_mark, expires}}; }
};

/// Whether a run made the thing with that name and those tags or labels. A copied tag is not
/// enough.
inline bool is_marked(const std::string& name, const string_map& marks) {
  return name.starts_with(name_prefix) && find_or_empty(marks, run_mark) == name;
}

inline std::vector<std::string> namespace_path(const std::string& name) {
  return {"api", "v1", "namespaces", name};
}

inline std::vector<std::string> lease_path(const std::string& name) {
  return {"apis", "coordination.k8s.io", "v1", "namespaces", name, "leases", name};
}

} // namespace troupe::probe
