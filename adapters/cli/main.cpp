#include "adapters/cli/start.hpp"
#include "adapters/system/system.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>
#include <iostream>

namespace troupe::cli {
namespace {

void add_settings(CLI::App& command, config::sources& given) {
  command.add_option("--config", given.file_name, "A YAML file of settings, by the names below.")
      ->envname("TROUPE_CONFIG");
  for (const auto& each : config::catalogue())
    command
        .add_option_function<std::string>(
            "--" + each.name, [&](const std::string& text) { given.flags[each.name] = text; },
            each.description)
        ->default_str(each.default_value)
        ->take_last();
}

result<int> start_from(config::sources given) {
  if (!given.file_name.empty()) {
    const auto content = read_file(given.file_name);
    if (!content)
      return content.error();
    given.file_content = *content;
  }
  const auto settings = config::resolve(given);
  return settings ? start(*settings) : settings.error();
}

int run(int argc, char** argv) {
  CLI::App troupe{"The Gateway API on Oracle Cloud load balancers.", "troupe"};
  troupe.require_subcommand(1);
  config::sources given{.variables = process_environment};
  add_settings(*troupe.add_subcommand("start", "Run the controller."), given);
  const auto* settings = troupe.add_subcommand("settings", "Print the reference page of settings.");
  const auto* version = troupe.add_subcommand("version", "Print the version.");
  try {
    troupe.parse(argc, argv);
  } catch (const CLI::ParseError& wrong) {
    return troupe.exit(wrong) == 0 ? 0 : exit_bad_input;
  }

  if (settings->parsed() || version->parsed()) {
    std::cout << (version->parsed() ? "troupe " TROUPE_VERSION "\n" : config::reference_page());
    return 0;
  }
  const auto status = start_from(given);
  if (!status)
    std::cerr << "troupe: " << status.error().message << '\n';
  return status ? *status : exit_bad_input;
}

} // namespace
} // namespace troupe::cli

int main(int argc, char** argv) {
  // A log reader that goes away must not end the controller.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  try {
    return troupe::cli::run(argc, argv);
  } catch (const std::exception& thrown) {
    std::cerr << "troupe: " << thrown.what() << '\n';
    return troupe::cli::exit_failure;
  }
}
