#include "config/settings.hpp"

#include "adapters/system/spelling.hpp"
#include "adapters/yaml/field.hpp"
#include "adapters/yaml/parsers.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace troupe::config {
namespace {

using text_by_name = std::map<std::string, std::string>;

failure bad_settings(std::string message) {
  return {fault::rejected, std::move(message)};
}

std::string_view meant_setting(std::string_view name) {
  return likely_name(name, views_of(catalogue() | std::views::transform(&setting::name)));
}

text_by_name read_entries(const yaml::field& root) {
  text_by_name entries;
  for (const auto& entry : root.value().entries) {
    const auto given = root[entry];
    if (!contains(catalogue(), entry.name, &setting::name))
      given.reject("is not a setting" + did_you_mean(meant_setting(entry.name)));
    if (entry.replaced_line != 0)
      given.reject("is set twice");
    if (given.is(yaml::node::shape::map))
      given.reject("must be a value or a list");
    std::vector<std::string> values;
    for (const auto& each : given.is(yaml::node::shape::list) ? given.items() : std::vector{given})
      values.push_back(each.as_text());
    if (given)
      entries[entry.name] = join(values, ",");
  }
  return entries;
}

result<text_by_name> read_settings_file(const sources& given) try {
  auto documents = yaml::parse_yaml(given.file_content, yaml::scalars::as_written);
  std::erase_if(documents, [](const yaml::entry& each) { return !yaml::field{each}; });
  if (documents.empty())
    return text_by_name{};
  if (documents.size() > 1)
    return bad_settings(given.file_name + " holds more than one YAML document");
  const yaml::field root{documents.front()};
  if (!root.is(yaml::node::shape::map))
    return bad_settings(given.file_name + " must be a YAML map of settings");
  return read_entries(root);
} catch (const yaml::bad_input& wrong) {
  return bad_settings(fmt::format("{}, line {}: {}", given.file_name, wrong.line, wrong.what()));
}

struct chosen_value {
  std::string text;
  std::string source;
};

chosen_value choose(const setting& each, const sources& given, const text_by_name& file) {
  if (const auto flag = given.flags.find(each.name); flag != given.flags.end())
    return {flag->second, "--" + each.name};
  if (auto text = given.variables(each.variable()); !text.empty())
    return {std::move(text), each.variable()};
  if (const auto entry = file.find(each.name); entry != file.end())
    return {entry->second, each.name + " in " + given.file_name};
  return {each.default_value, "the default of --" + each.name};
}

/// The leader must stop writing before a standby can take over, and get to retry before it stops.
std::string check_election(const settings& all) {
  if (all.lease_duration % 1s != 0s)
    return "lease-duration must be whole seconds";
  if (all.lease_duration <= all.renew_deadline)
    return "lease-duration must be longer than renew-deadline";
  if (all.renew_deadline * 5 <= all.retry_period * 6)
    return "renew-deadline must be longer than 1.2 times retry-period";
  return {};
}

} // namespace

std::string setting::variable() const {
  auto upper = "TROUPE_" + boost::to_upper_copy(name);
  std::ranges::replace(upper, '-', '_');
  return upper;
}

result<settings> resolve(const sources& given) {
  const auto file = read_settings_file(given);
  if (!file)
    return file.error();
  settings all;
  for (const auto& each : catalogue()) {
    const auto [text, source] = choose(each, given, *file);
    if (const auto expected = each.parse.store(boost::trim_copy(text), all); !expected.empty())
      return bad_settings(
          fmt::format("{} is \"{}\", but must be {}{}", source, text, expected,
                      did_you_mean(likely_name(text, views_of(each.parse.choices)))));
  }
  if (auto message = check_election(all); !message.empty())
    return bad_settings(std::move(message));
  if (all.enables_gateway == false && !all.enables_ec2)
    return bad_settings("enable-gateway and enable-ec2 are both false, so there is nothing to do");
  return all;
}

std::vector<std::string> misspelt_variables(const std::vector<std::string>& names) {
  std::vector<std::string> known{"TROUPE_CONFIG", "TROUPE_CONSOLE"};
  for (const auto& each : catalogue())
    known.push_back(each.variable());
  std::vector<std::string> warnings;
  for (const auto& name : names)
    if (const auto meant = near_miss(name, views_of(known)); !meant.empty() && meant != name)
      warnings.push_back(fmt::format("the variable {} is not read{}", name, did_you_mean(meant)));
  return warnings;
}

std::string reference_page() {
  std::string page = R"(# Settings

`troupe settings` prints this page. Each setting of `troupe start` can be given in three ways, and
the first of them wins:

1. A flag: `--drift-interval 30s`. One that can be `true` may stand alone: `--enable-ec2`.
2. A variable: `TROUPE_DRIFT_INTERVAL=30s`.
3. A key in the YAML file that `--config` or `TROUPE_CONFIG` names: `drift-interval: 30s`.

A value from a fixed list may be in any letter case. `yes`, `y`, `on`, `t` and `1` mean `true`, and
`no`, `n`, `off`, `f` and `0` mean `false`. The names of settings must be written as they are here.

A wrong value stops start-up with exit status 2, and a message that names it. `HTTPS_PROXY` and
`NO_PROXY` apply to Kubernetes, OCI and AWS. `troupe plan` and `troupe explain` take the settings
that bear on them in the same ways.

| Setting | Default | Meaning |
|---|---|---|
)";
  for (const auto& each : catalogue())
    page += fmt::format("| `{}` | {} | {} |\n", each.name,
                        each.default_value.empty() ? "" : "`" + each.default_value + "`",
                        each.description);
  return page;
}

} // namespace troupe::config
