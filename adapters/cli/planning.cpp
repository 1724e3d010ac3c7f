#include "adapters/cli/planning.hpp"

#include "adapters/cli/exit_status.hpp"
#include "adapters/cli/live_reader.hpp"
#include "adapters/system/first_of.hpp"
#include "adapters/system/text.hpp"
#include "adapters/takeover/old_manifests.hpp"

#include <iostream>

namespace troupe::cli {
namespace {

result<plan::full_plan> draw_up(const planning_options& options, const config::settings& given) {
  if (options.input.paths.empty() && !options.is_live)
    return failure{fault::rejected, "name manifests with -f, or read the cluster with --live"};
  live_reader reader{given};
  const auto default_namespace = options.is_live ? reader.connect() : std::string{"default"};
  if (!default_namespace)
    return default_namespace.error();

  auto sources = options.input;
  sources.default_namespace = first_of({sources.default_namespace, *default_namespace});
  auto input = sources.paths.empty() ? manifests::reading{}
                                     : manifests::read(sources, takeover::manifest_kinds());
  if (!input)
    return input.error();
  if (!given.takes_over)
    takeover::set_aside_old_configs(*input);
  auto request = plan_request_from(given);
  request.input = std::move(*input);
  if (options.is_live) {
    auto state = reader.read(plan::kinds_to_list(request));
    if (!state)
      return state.error();
    request.live = std::move(*state);
  }
  return plan::draw_up(std::move(request));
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
    return told.error();
  append(told->notes, whole->caveats);
  if (options.is_live && !(whole->writes.empty() && whole->edge_writes.empty()))
    told->notes.emplace_back("This is once the writes that `troupe plan --live` lists are made.");
  return print(options.as_json ? as_line(views::to_json(*told)) : views::to_text(*told), 0);
}

} // namespace troupe::cli
