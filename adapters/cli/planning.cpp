#include "adapters/cli/planning.hpp"

#include "adapters/cli/exit_status.hpp"
#include "adapters/cli/live_reader.hpp"
#include "adapters/system/first_of.hpp"
#include "adapters/system/spelling.hpp"
#include "adapters/system/text.hpp"
#include "adapters/system/timed_progress.hpp"
#include "adapters/takeover/old_manifests.hpp"

#include <iostream>
#include <ranges>
#include <unistd.h>

namespace troupe::cli {
namespace {

result<manifests::reading> read_manifests(manifests::sources sources, timed_progress& progress) {
  if (sources.paths.empty())
    return manifests::reading{};
  sources.on_file = [&](const std::string& path, std::size_t place, std::size_t count) {
    const auto step = "Reading " + (path == "-" ? "stdin" : path)
                      + (count == 1 ? "" : fmt::format(", file {} of {}", place, count));
    // The line would be drawn over what the user types.
    progress.show(path == "-" && isatty(STDIN_FILENO) == 1 ? "" : step);
  };
  return manifests::read(sources, takeover::manifest_kinds());
}

std::string planning_step(const plan::plan_request& request) {
  auto count = request.input.objects.size();
  if (request.live)
    for (const auto& [type, objects] : request.live->objects)
      count += objects.size();
  return fmt::format("{} for {} objects", request.live ? "Reading OCI, and planning" : "Planning",
                     count);
}

result<plan::full_plan> draw_up(const planning_options& options, const config::settings& given) {
  if (options.input.paths.empty() && !options.is_live)
    return failure{fault::rejected, "name manifests with -f, or read the cluster with --live"};
  timed_progress progress;
  live_reader reader{given};
  const auto default_namespace = options.is_live ? reader.connect() : std::string{"default"};
  if (!default_namespace)
    return default_namespace.error();

  auto sources = options.input;
  sources.default_namespace = first_of({sources.default_namespace, *default_namespace});
  auto input = read_manifests(std::move(sources), progress);
  if (!input)
    return input.error();
  if (!given.takes_over)
    takeover::set_aside_old_configs(*input);
  auto request = plan_request_from(given);
  request.input = std::move(*input);
  if (options.is_live) {
    auto state = reader.read(plan::kinds_to_list(request), [&](const kind& type) {
      progress.show(fmt::format("Listing the cluster's {}", type.plural));
    });
    if (!state)
      return state.error();
    request.live = std::move(*state);
  }
  progress.show(planning_step(request));
  return plan::draw_up(std::move(request));
}

/// Empty unless `typed`, with or without its namespace, is a slip for a Gateway that is served.
std::string gateway_suggestion(const std::string& typed,
                               const std::vector<rules::snapshot>& sites) {
  string_map keys;
  for (const auto& site : sites)
    if (site.serving)
      for (const auto& each : *site.serving) {
        const auto key = each.intent->gateway_key();
        keys[typed.find('/') == std::string::npos ? key.name.str() : to_string(key)] =
            to_string(key);
      }
  const std::string meant{near_miss(typed, views_of(keys | std::views::keys))};
  return typed.empty() || meant == typed ? "" : did_you_mean(find_or_empty(keys, meant));
}

std::string as_line(const json::value& document) {
  return printable_json(document.str()) + "\n";
}

/// A gate must not pass on a plan that was cut short.
result<int> print(const std::string& text, int exit_status) {
  if (!(std::cout << text << std::flush))
    return failure{fault::unavailable, "cannot write the output"};
  return exit_status;
}

} // namespace

result<int> run_plan(const planning_options& options, const config::settings& given) {
  const auto whole = draw_up(options, given);
  if (!whole)
    return whole.error();
  return print(options.as_json ? as_line(plan::to_json(*whole)) : plan::to_text(*whole),
               whole->rejections.empty() ? 0 : exit_failure);
}

result<int> run_explain(const planning_options& options, const views::question& asked,
                        const config::settings& given) {
  if (const auto request = views::to_request(asked); !request)
    return request.error();
  const auto whole = draw_up(options, given);
  if (!whole)
    return whole.error();
  auto told = views::answer(asked, whole->snapshots, whole->unattached_routes);
  if (!told)
    return failure{told.error().kind,
                   told.error().message + gateway_suggestion(asked.gateway, whole->snapshots)};
  append(told->notes, whole->caveats);
  if (options.is_live && !(whole->writes.empty() && whole->edge_writes.empty()))
    told->notes.emplace_back("This is once the writes that `troupe plan --live` lists are made.");
  return print(options.as_json ? as_line(views::to_json(*told)) : views::to_text(*told), 0);
}

} // namespace troupe::cli
