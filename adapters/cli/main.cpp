#include "adapters/cli/doctor.hpp"
#include "adapters/cli/options.hpp"
#include "adapters/cli/planning.hpp"
#include "adapters/cli/start.hpp"
#include "adapters/system/first_of.hpp"
#include "adapters/system/system.hpp"
#include "adapters/system/text.hpp"
#include "adapters/takeover/old_settings.hpp"
#include "adapters/terminal/commands.hpp"
#include "adapters/terminal/completion.hpp"
#include "adapters/terminal/selection.hpp"
#include "adapters/terminal/slips.hpp"
#include "config/parsers.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>
#include <iostream>
#include <ranges>

/// jemalloc reads this as it starts. With one arena, what one thread frees serves the others, and
/// the background thread gives free pages back while nothing else happens.
extern "C" {
const char* malloc_conf = "narenas:1,background_thread:true";
}

namespace troupe::cli {
namespace {

const std::string version_line = "troupe " TROUPE_VERSION;

/// What all the commands' arguments are read into. The variables are read here, because CLI11 would
/// let a command that was not chosen put them over a flag.
struct arguments {
  config::sources settings{.variables = process_environment,
                           .file_name = process_environment("TROUPE_CONFIG")};
  planning_options planning;
  doctor_options doctor;
  views::question question;
  /// `-f` takes every word up to the next flag, so one of the paths may be the URL.
  std::optional<std::size_t> possible_url;
  terminal::actors_request actors{
      .console = {first_of(
          {process_environment("TROUPE_CONSOLE"), "http://" + config::default_console_address})}};
  std::string interval = "1s";
  bool once = false;
  std::string output;
  std::string shell;
};

void name_value(CLI::Option* flag, const config::setting& each) {
  if (!each.parse.choices.empty())
    offer_choices(flag, each.parse.choices);
  else if (each.name.ends_with("-file") || each.name == "kubeconfig" || each.name == "haproxy")
    flag->type_name("FILE");
  else if (each.name.ends_with("-dir"))
    flag->type_name("DIR");
}

void add_settings(CLI::App& command, config::sources& given, bool is_planning) {
  const auto* const group = "Settings";
  command
      .add_option("--config", given.file_name,
                  "A YAML file of settings, by the names below. If unset: $TROUPE_CONFIG.")
      ->type_name("FILE")
      ->group(group);
  for (const auto& each : config::catalogue()) {
    if (is_planning && !each.bears_on_plans)
      continue;
    const auto store = [&](const std::string& text) {
      given.flags[each.name] = text.empty() && each.is_switch() ? "true" : text;
    };
    auto* const flag =
        command.add_option_function<std::string>("--" + each.name, store, each.description);
    flag->group(group)->take_last();
    name_value(flag, each);
    // CLI11 would give a flag that stands alone its default.
    if (each.is_switch())
      flag->expected(0, 1);
    else
      flag->default_str(each.default_value);
  }
}

void add_output(CLI::App& command, arguments& given) {
  demand_choices(command.add_option("-o,--output", given.output, "The format."), {"text", "json"});
}

void add_planning(CLI::App& command, arguments& given) {
  auto& input = given.planning.input;
  const auto add_paths = [&](const std::vector<std::string>& words) {
    append(input.paths, words);
    if (words.size() > 1)
      given.possible_url = input.paths.size() - 1;
  };
  command
      .add_option_function<std::vector<std::string>>("-f,--filename", add_paths,
                                                     "Manifests: files, folders, or - for stdin.")
      ->type_name("PATH")
      ->trigger_on_parse();
  command.add_flag("-R,--recursive", input.is_recursive, "Read folders within folders too.");
  command.add_option("-n,--namespace", input.default_namespace, "For objects that name none.");
  command
      .add_option("--skip-kind", input.skipped_kinds,
                  "Kinds that Troupe does not read, and that another controller looks after, such "
                  "as Ingress.")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag(
      "--live", given.planning.is_live,
      "Read the cluster and OCI, and lay any manifests over them. Nothing is written.");
  add_output(command, given);
  add_settings(command, given.settings, true);
}

void add_question(CLI::App& command, views::question& asked) {
  command.add_option("URL", asked.url, "Such as http://shop.example.com/cart?id=7.");
  command.add_option("--gateway", asked.gateway, "NAMESPACE/NAME, if several could be meant.");
  command.add_option("--client", asked.client, "The client's IP address, for allow lists.");
  offer_choices(command.add_option("-X,--request", asked.method, "The method.")->default_str("GET"),
                {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"});
  command.add_option("-H,--header", asked.headers, "A header, as 'Name: value'.")
      ->allow_extra_args(false);
}

void add_doctor(CLI::App& command, arguments& given) {
  auto& options = given.doctor;
  command.add_option("-n,--namespace", options.release.ns,
                     "Where Troupe is installed, if there are several.");
  command.add_option("--release", options.release.name, "Its Helm release, if there are several.");
  auto* const probe = command.add_flag("--probe", options.probes,
                                       "Try what Troupe assumes of OCI on a scratch load balancer, "
                                       "which costs money. It asks first.");
  command.add_flag("-y,--yes", options.is_confirmed, "Do not ask.")->needs(probe);
  command
      .add_option("--class", options.probed_class, "The GatewayClass whose subnets to probe in.")
      ->needs(probe);
  command.add_option("--probe-image", options.probe_image, "A copy of the probe's echo image.")
      ->needs(probe);
  add_output(command, given);
  add_settings(command, given.settings, false);
}

void add_console_client(CLI::App& command, terminal::actors_request& request) {
  command
      .add_option("--console", request.console.url, "The console's URL. If unset: $TROUPE_CONSOLE.")
      ->capture_default_str();
  command
      .add_option("--token-file", request.console.token_file, "Holds the console's bearer token.")
      ->type_name("FILE");
  command.add_option("--kind", request.filter.kind, "Only actors of this kind.");
  command.add_option("-n,--namespace", request.filter.ns, "Only actors in this namespace.");
  offer_choices(command.add_option("--state", request.filter.state, "Only actors in this state."),
                terminal::actor_states);
  offer_choices(command.add_option("--sort", request.filter.sort, "The column to sort by."),
                terminal::sort_labels());
}

void add_commands(CLI::App& troupe, arguments& given) {
  add_settings(*troupe.add_subcommand("start", "Run the controller."), given.settings, false);
  add_settings(*troupe.add_subcommand("fallback", "Run the fallback proxy."), given.settings,
               false);
  add_planning(*troupe.add_subcommand("plan", "Show what the controller would do with manifests."),
               given);

  auto& explain = *troupe.add_subcommand("explain", "Show which rule serves a request, and why.");
  add_question(explain, given.question);
  add_planning(explain, given);

  add_doctor(*troupe.add_subcommand("doctor", "Check an installation, and say how to mend it."),
             given);

  auto& actors = *troupe.add_subcommand("actors", "List a running replica's actors, or show one.");
  actors.add_option("ID", given.actors.id, "KIND/NAMESPACE/NAME of one actor.");
  actors.add_flag("--tree", given.actors.as_tree, "Show the supervision tree.");
  add_output(actors, given);
  add_console_client(actors, given.actors);

  auto& top = *troupe.add_subcommand("top", "Watch a running replica's actors.");
  top.add_option("--interval", given.interval, "The time between frames.")->capture_default_str();
  top.add_flag("--once", given.once, "Print one frame.");
  add_console_client(top, given.actors);

  auto& completion = *troupe.add_subcommand("completion", "Print a shell's script for completion.");
  const auto shells = std::views::keys(terminal::completion_scripts);
  demand_choices(completion.add_option("SHELL", given.shell, "The shell.")->required(),
                 {shells.begin(), shells.end()});
  completion.footer("To load it, put one of these in the shell's start-up file:\n"
                    "  source <(troupe completion bash)\n"
                    "  source <(troupe completion zsh)     # after compinit\n"
                    "  troupe completion fish | source");

  troupe.add_subcommand("settings", "Print the reference page of settings.");
  troupe.add_subcommand("version", "Print the version.");
}

result<done> read_settings_file(config::sources& given) {
  const auto content = given.file_name.empty() ? std::string{} : read_file(given.file_name);
  if (!content)
    return content.error();
  given.file_content = *content;
  return done{};
}

void reclaim_url(arguments& given) {
  if (!given.question.url.empty() || !given.possible_url)
    return;
  auto& paths = given.planning.input.paths;
  const auto word = paths.begin() + static_cast<std::ptrdiff_t>(*given.possible_url);
  if (std::error_code ignored; *word == "-" || std::filesystem::exists(*word, ignored))
    return;
  given.question.url = *word;
  paths.erase(word);
}

result<int> run_with_settings(const std::string& command, arguments& given) {
  if (const auto read = read_settings_file(given.settings); !read)
    return read.error();
  given.doctor.as_json = given.output == "json";
  if (command == "doctor")
    return run_doctor(given.doctor, given.settings);
  const auto settings = takeover::resolve_with_old_variables(given.settings);
  if (!settings)
    return settings.error();
  if (command == "start")
    return start(*settings);
  if (command == "fallback")
    return serve_fallback(*settings);
  given.planning.as_json = given.output == "json";
  if (command == "plan")
    return run_plan(given.planning, *settings);
  reclaim_url(given);
  return run_explain(given.planning, given.question, *settings);
}

void complain(const std::string& message) {
  std::cerr << "troupe: " << printable(message) << '\n';
}

result<int> run_console_client(const std::string& command, arguments& given) {
  const auto interval = config::parse_duration(given.interval);
  if (!interval || *interval < 100ms)
    return failure{fault::rejected, "--interval must be a duration of at least 100ms, such as 2s"};
  auto& request = given.actors;
  request.as_json = given.output == "json";
  const auto shown =
      command == "top" ? terminal::run_top({request.console, request.filter, *interval, given.once})
                       : terminal::show_actors(request);
  if (!shown)
    std::cerr << "troupe: " << shown.error().message << '\n';
  return shown ? 0 : exit_failure;
}

/// Returns the exit status if that is all: a word is wrong, or the help or the version is printed.
std::optional<int> parse(CLI::App& troupe, std::vector<std::string> words) {
  if (words.empty() || words.front() == "help") {
    std::erase(words, "help");
    words.emplace_back("--help");
  }
  const auto tree = tree_of(troupe);
  const auto& first = words.front();
  try {
    if (contains(tree.names(), first) || contains(tree.root.flags(), first)) {
      // CLI11 takes them from the back.
      troupe.parse(std::vector<std::string>{words.rbegin(), words.rend()});
      return std::nullopt;
    }
    complain(terminal::explain_unknown_command(tree, first));
  } catch (const CLI::Success& asked) {
    return troupe.exit(asked);
  } catch (const CLI::ExtrasError&) {
    complain(terminal::explain_unknown_words(tree, first, troupe.remaining(true)));
  } catch (const CLI::ValidationError& wrong) {
    complain(wrong.what());
  } catch (const CLI::ParseError& wrong) {
    complain(fmt::format("{}; see `troupe {} --help`", wrong.what(), first));
  }
  return exit_bad_input;
}

/// For the commands that only print.
std::optional<std::string> text_of(const std::string& command, const CLI::App& troupe,
                                   const arguments& given) {
  if (command == "completion")
    return terminal::completion_scripts.at(given.shell)(tree_of(troupe));
  if (command == "settings")
    return config::reference_page();
  return command == "version" ? std::optional{version_line + "\n"} : std::nullopt;
}

int run(int argc, char** argv) {
  CLI::App troupe{"The Gateway API on Oracle Cloud load balancers.", "troupe"};
  troupe.require_subcommand(1);
  arguments given;
  add_commands(troupe, given);
  // These come after the commands, which would inherit the footer.
  troupe.set_version_flag("--version", version_line, "Print the version.");
  troupe.footer("To check an installation:     troupe doctor\n"
                "To try manifests offline:     troupe plan -f FOLDER\n"
                "For the flags of a command:   troupe COMMAND --help");
  const auto words = takeover::translate_flags({argv + 1, argv + argc});
  if (!words) {
    complain(words.error().message);
    return exit_bad_input;
  }
  if (const auto status = parse(troupe, *words))
    return *status;

  const auto command = troupe.get_subcommands().front()->get_name();
  if (const auto text = text_of(command, troupe, given)) {
    std::cout << *text;
    return 0;
  }
  for (const auto& warning : config::misspelt_variables(process_variable_names()))
    complain("warning: " + warning);
  const auto status = command == "actors" || command == "top" ? run_console_client(command, given)
                                                              : run_with_settings(command, given);
  if (!status)
    complain(status.error().message);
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
    troupe::cli::complain(thrown.what());
    return troupe::cli::exit_failure;
  }
}
