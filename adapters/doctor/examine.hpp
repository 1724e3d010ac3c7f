#pragma once

#include "adapters/doctor/installation.hpp"
#include "adapters/doctor/oci_reader.hpp"
#include "adapters/doctor/report.hpp"
#include "adapters/doctor/sites.hpp"
#include "config/settings.hpp"

namespace troupe::doctor {

/// Each of these is called at most once, and only when the checks before it leave a point in that.
struct sources {
  kubernetes_reader& api;
  /// A request whose `live` is set.
  std::function<result<plan::plan_request>()> read_objects;
  std::function<result<oci_reader>()> connect_to_oci;
  std::function<report(const std::vector<site>&)> check_probe_leftovers;
  std::function<void(std::string_view step)> show_progress;
};

/// Makes every check, the causes before their effects. `given` has the installation's settings.
report examine(const sources& from, const installation& installed, config::settings given);

/// The report for a cluster that could not be asked.
report no_cluster(const failure& why);

} // namespace troupe::doctor
