#include "adapters/cli/doctor.hpp"

#include "adapters/cli/doctor_probe.hpp"
#include "adapters/cli/exit_status.hpp"
#include "adapters/doctor/examine.hpp"
#include "adapters/system/progress.hpp"
#include "adapters/takeover/old_settings.hpp"
#include "messages/kinds/pod.hpp"

#include <iostream>

namespace troupe::cli {
namespace {

struct found_cluster {
  std::unique_ptr<doctor::kubernetes_reader> api;
  doctor::installation installed;
};

result<found_cluster> find_installed(const doctor_options& options, const config::settings& given) {
  const auto how = find_cluster(given);
  auto api = how ? doctor::kubernetes_reader::connect(*how, user_agent) : how.error();
  const auto installed = api ? doctor::find_installation(**api, options.release) : api.error();
  if (!installed)
    return installed.error();
  return found_cluster{std::move(*api), *installed};
}

/// The installation's flags stand in for the variables that the user has not set.
result<config::settings> settings_of(const doctor::installation& installed, config::sources given) {
  string_map its_own;
  for (const auto& each : config::catalogue())
    its_own[each.variable()] = installed.shared_setting(each.name);
  given.variables = [&its_own, variables = given.variables](const std::string& name) {
    const auto value = variables(name);
    return value.empty() ? find_or_empty(its_own, name) : value;
  };
  return takeover::resolve_with_old_variables(given);
}

result<plan::plan_request> read_objects(live_reader& reader, const config::settings& given) {
  auto request = plan_request_from(given);
  auto kinds = plan::kinds_to_list(request);
  std::erase(kinds, &pod::type);
  const auto connected = reader.connect();
  auto state = connected ? reader.read(kinds) : connected.error();
  if (!state)
    return state.error();
  request.live = std::move(*state);
  return request;
}

result<doctor::report> probe(const doctor_options& options, const config::settings& given) {
  live_reader reader{given};
  auto objects = read_objects(reader, given);
  if (!objects)
    return objects.error();
  return run_probe(options, given, reader, doctor::sites_in(std::move(*objects)));
}

doctor::report examine(const found_cluster& found, const config::settings& given) {
  // A service that is this slow is reported, and not waited for.
  live_reader reader{given, 8s};
  progress_line progress;
  const auto connect_to_oci = [&]() -> result<doctor::oci_reader> {
    if (!reader.clouds())
      return reader.clouds().error();
    return doctor::oci_reader{reader.loop(), *reader.clouds()};
  };
  return doctor::examine(
      {*found.api, [&] { return read_objects(reader, given); }, connect_to_oci,
       [&](const auto& sites) { return check_probe_leftovers(given, reader, sites); },
       [&](std::string_view step) { progress.show(step); }},
      found.installed, given);
}

result<doctor::report> make_report(const doctor_options& options, config::sources given) {
  const auto own = takeover::resolve_with_old_variables(given);
  if (!own)
    return own.error();
  const auto found = find_installed(options, *own);
  if (!found)
    return options.probes || found.error().code == doctor::several_releases
               ? result<doctor::report>{found.error()}
               : doctor::no_cluster(found.error());
  const auto settings = settings_of(found->installed, std::move(given));
  if (!settings)
    return settings.error();
  return options.probes ? probe(options, *settings) : examine(*found, *settings);
}

} // namespace

result<int> run_doctor(const doctor_options& options, config::sources given) {
  const auto checks = make_report(options, std::move(given));
  if (!checks)
    return checks.error();
  std::cout << (options.as_json ? doctor::to_json(*checks) : doctor::to_text(*checks));
  return doctor::has_failed(*checks) ? exit_failure : 0;
}

} // namespace troupe::cli
